// `product.c` by cuBLAS, without tensor cores.
#include <cublas_v2.h>
#include <stdlib.h>

extern "C" void kernel(int n, float *C, float *A, float *B) {
  size_t bytes = sizeof(float) * n * n;
  float *host[] = {C, A, B}, *device[3], one = 1;
  cublasHandle_t handle;
  if (cublasCreate(&handle) || cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH)) abort();
  for (int i = 0; i < 3; i++)
    if (cudaMalloc(&device[i], bytes) || cudaMemcpy(device[i], host[i], bytes, cudaMemcpyHostToDevice)) abort();
  // The first call loads the library's kernel. cuBLAS has its matrices by columns.
  for (int is_timed = 0; is_timed < 2; is_timed++) {
    if (cudaMemcpy(device[0], C, bytes, cudaMemcpyHostToDevice)) abort();
    if (is_timed) start_kernel_clock();
    if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, device[2], n, device[1], n, &one, device[0], n)) abort();
  }
  if (cudaMemcpy(C, device[0], bytes, cudaMemcpyDeviceToHost)) abort();
  for (float *buffer : device) cudaFree(buffer);
  cublasDestroy(handle);
}
