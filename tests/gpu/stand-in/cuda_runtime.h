// As much of CUDA as emitted files use, on the CPU: `g++ -x c++ -I THIS_FOLDER FILE.cu`.
// Blocks run one after the other, and their threads as coroutines that yield at each barrier. Both
// go from the last to the first, so that no result is right only by the source's own order.
//
// With STAND_IN=no-device, cudaMalloc fails; with STAND_IN=bad-launch, launches do; with
// STAND_IN=trace, launches and transfers are printed on standard error.
#pragma once
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation, cudaErrorNoDevice, cudaErrorInvalidConfiguration };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned long count() const { return (unsigned long)x * y * z; }
  dim3 at(unsigned long number) const { return dim3(number % x, number / x % y, number / x / y); }
};
static dim3 threadIdx, blockIdx;

namespace stand_in {
enum { MOST_THREADS = 1024, STACK_BYTES = 1 << 16 };
static ucontext_t scheduler, threads[MOST_THREADS], *current;
static char stacks[MOST_THREADS][STACK_BYTES];
static bool has_waited;
static void (*body)();

static inline bool is(const char *mode) {
  const char *chosen = getenv("STAND_IN");
  return chosen && !strcmp(chosen, mode);
}

[[noreturn]] static inline void diverge() {
  fputs("some threads of a block reach a barrier that others do not\n", stderr);
  abort();
}

// Runs a thread up to its next barrier, and tells whether it came to one.
static inline bool resume(dim3 size, unsigned thread, bool starts) {
  current = &threads[thread];
  if (starts) {
    getcontext(current);
    current->uc_stack = {stacks[thread], 0, STACK_BYTES};
    current->uc_link = &scheduler;
    makecontext(current, body, 0);
  }
  threadIdx = size.at(thread), has_waited = false;
  swapcontext(&scheduler, current);
  return has_waited;
}

static inline void run_block(dim3 size) {
  unsigned last = size.count() - 1;
  for (bool starts = true, waits = true; waits; starts = false) {
    waits = resume(size, last, starts);
    for (unsigned thread = last; thread-- > 0;) {
      if (starts && !waits) {
        // Without barriers, a plain call is enough.
        current = 0, threadIdx = size.at(thread);
        body();
      } else if (resume(size, thread, starts) != waits) {
        diverge();
      }
    }
  }
}

template <class Kernel, class... Rest> struct Arguments {
  template <class... Given> static void call(Kernel kernel, void **, Given... given) { kernel(given...); }
};
template <class Kernel, class First, class... Rest> struct Arguments<Kernel, First, Rest...> {
  template <class... Given> static void call(Kernel kernel, void **list, Given... given) {
    First first;
    memcpy(&first, *list, sizeof first);
    Arguments<Kernel, Rest...>::call(kernel, list + 1, given..., first);
  }
};
}

static inline void __syncthreads() {
  if (!stand_in::current) stand_in::diverge();
  stand_in::has_waited = true;
  swapcontext(stand_in::current, &stand_in::scheduler);
}

template <class... Parameters>
static cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 size, void **list) {
  bool fits = grid.y <= 65535 && grid.z <= 65535 && size.z <= 64 && size.count() <= stand_in::MOST_THREADS;
  if (!fits || !grid.count() || stand_in::is("bad-launch")) return cudaErrorInvalidConfiguration;
  if (stand_in::is("trace")) fputs("launch\n", stderr);
  static void (*own_kernel)(Parameters...);
  static void **own_list;
  own_kernel = kernel, own_list = list;
  stand_in::body = [] { stand_in::Arguments<decltype(own_kernel), Parameters...>::call(own_kernel, own_list); };
  for (unsigned long block = grid.count(); block-- > 0;) {
    blockIdx = grid.at(block);
    stand_in::run_block(size);
  }
  return cudaSuccess;
}

static inline cudaError_t cudaMalloc(void **buffer, size_t bytes) {
  if (stand_in::is("no-device")) return cudaErrorNoDevice;
  if (!(*buffer = malloc(bytes))) return cudaErrorMemoryAllocation;
  memset(*buffer, 0x6b, bytes);
  return cudaSuccess;
}

static inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  if (stand_in::is("trace")) fprintf(stderr, "%s %zu\n", kind == cudaMemcpyHostToDevice ? "upload" : "download", bytes);
  return memcpy(to, from, bytes), cudaSuccess;
}

static inline cudaError_t cudaFree(void *buffer) { return free(buffer), cudaSuccess; }
static inline cudaError_t cudaMemset(void *to, int byte, size_t bytes) { return memset(to, byte, bytes), cudaSuccess; }
static inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
static inline cudaError_t cudaGetLastError() { return cudaSuccess; }

static inline const char *cudaGetErrorString(cudaError_t error) {
  const char *texts[] = {"no error", "out of memory", "no device", "invalid configuration"};
  return texts[error];
}

template <class A, class B> static inline auto min(A a, B b) { return a < b ? +a : +b; }
template <class A, class B> static inline auto max(A a, B b) { return a > b ? +a : +b; }
static inline float __fmul_rn(float a, float b) { return a * b; }
static inline float __fdiv_rn(float a, float b) { return a / b; }
static inline double __dmul_rn(double a, double b) { return a * b; }
static inline double __ddiv_rn(double a, double b) { return a / b; }
static inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
static inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __clz __builtin_clz
#define __clzll __builtin_clzll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
