#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Not every file needs all that follows, and C does not make its string literals `const`. */
#ifdef __NVCC__
#pragma nv_diag_suppress 177, 550, 2464
#endif
#pragma GCC diagnostic ignored "-Wwrite-strings"

/* The program's arrays may be half updated by now, so the CPU cannot take over. */
static inline void scoplab_gpu_require(cudaError_t status, const char *what) {
  if (status != cudaSuccess) {
    fprintf(stderr, "CUDA error in %s: %s\n", what, cudaGetErrorString(status));
    abort();
  }
}

/* Null without a GPU or without its memory. Nothing has changed yet, so the CPU runs the loops. */
static inline void *scoplab_gpu_allocate(long bytes) {
  static thread_local cudaError_t reported = cudaSuccess;
  void *buffer = 0;
  cudaError_t status = cudaMalloc(&buffer, bytes > 0 ? bytes : 1);
  if (status == cudaSuccess) return buffer;
  if (status != reported) {
    fprintf(stderr, "CUDA error in cudaMalloc: %s; using the CPU\n", cudaGetErrorString(status));
  }
  reported = status;
  cudaGetLastError();
  return 0;
}

static inline void scoplab_gpu_release(void *buffer) {
  if (buffer) scoplab_gpu_require(cudaFree(buffer), "cudaFree");
}

static inline void scoplab_gpu_clear(void *buffer, long bytes) {
  scoplab_gpu_require(cudaMemset(buffer, 0, bytes), "cudaMemset");
}

static inline void scoplab_gpu_upload(void *to, void *from, long bytes) {
  if (bytes) scoplab_gpu_require(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "an upload");
}

static inline void scoplab_gpu_download(void *to, void *from, long bytes) {
  if (bytes) scoplab_gpu_require(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "a download");
}

static inline void *scoplab_gpu_fetch(void *from, long bytes) {
  void *copy = malloc(bytes > 0 ? bytes : 1);
  scoplab_gpu_require(copy ? cudaSuccess : cudaErrorMemoryAllocation, "the host's copy of a buffer");
  scoplab_gpu_download(copy, from, bytes);
  return copy;
}

static inline void scoplab_gpu_discard(void *copy) { free(copy); }

static inline void scoplab_gpu_finish() { scoplab_gpu_require(cudaDeviceSynchronize(), "a kernel"); }

template <class T, class U> static __device__ inline T scoplab_floor_div(T a, U b) {
  return a / b - (a % b < 0);
}

template <class T, class U> static __device__ inline T scoplab_floor_mod(T a, U b) {
  return a % b < 0 ? a % b + b : a % b;
}

template <class T> static __device__ inline T scoplab_byte_swap(T bits) {
  T swapped = 0;
  for (unsigned byte = 0; byte < sizeof bits; byte++, bits >>= 8) swapped = swapped << 8 | (bits & 255);
  return swapped;
}
