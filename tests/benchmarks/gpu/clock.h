// Included before each CUDA file: the clock of `clock.cu` runs from the first launch of a region to
// its first download.
#include <cuda_runtime.h>

void start_kernel_clock();
void stop_kernel_clock();

#define cudaLaunchKernel(...) (start_kernel_clock(), cudaLaunchKernel(__VA_ARGS__))
#define cudaMemcpy(...) (stop_kernel_clock(), cudaMemcpy(__VA_ARGS__))
#define cudaDeviceSynchronize() (stop_kernel_clock(), cudaDeviceSynchronize())
