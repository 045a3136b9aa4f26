// Two clocks that `driver.c` may read in the place of `clock_gettime`.
#include <cuda_runtime.h>
#include <time.h>

static cudaEvent_t start, stop;
static bool is_running;
static double seconds;

// Creating the context takes longer than most kernels, so it is done before `main`.
static const bool is_ready = (cudaEventCreate(&start), cudaEventCreate(&stop), true);

void start_kernel_clock() {
  if (!is_running) cudaEventRecord(start);
  is_running = true;
}

void stop_kernel_clock() {
  float milliseconds = 0;
  if (is_running) {
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
  }
  seconds += milliseconds / 1e3;
  is_running = false;
}

extern "C" int kernel_clock(clockid_t, timespec *time) {
  time->tv_sec = seconds;
  time->tv_nsec = (seconds - time->tv_sec) * 1e9;
  return 0;
}

extern "C" int wall_clock(clockid_t clock, timespec *time) { return clock_gettime(clock, time); }
