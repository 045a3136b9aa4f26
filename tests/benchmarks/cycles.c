// For `cargo xtask bench cycles`: prints the bytes of a kernel's arrays and the cycles of one call,
// with its sizes multiplied by the first argument, and its arrays staggered by the second. Linked with assembly
// that counts its blocks, it prints those counts instead.
#define main run_the_driver
#include "driver.c"
#undef main

extern long block_counts[] __attribute__((weak)), block_count __attribute__((weak));

// Each addition waits for the one before, and takes one cycle.
static double seconds_of_a_cycle(void) {
  long rounds = 200, sum = 0;
  double start = now();
  __asm__ volatile("1: .rept 500\n addq %0, %1\n .endr\n decq %0\n jnz 1b" : "+r"(rounds), "+r"(sum));
  return (now() - start) / 1e5;
}

int main(int argc, char **argv) {
  resize(argc > 1 ? atof(argv[1]) : 1);
  stagger = argc > 2 ? atoi(argv[2]) : 0;
  prepare();
  call();
  size_t bytes = 0;
  for (int i = 0; i < array_count; i++) bytes += arrays[i].count * element_bytes[arrays[i].element];
  printf("%zu", bytes);
  if (&block_count) {
    memset(block_counts, 0, block_count * sizeof *block_counts);
    call();
    for (long block = 0; block < block_count; block++) printf(" %ld", block_counts[block]);
    return 0;
  }
  // Short runs, so that some have the core to themselves.
  long count = 3e-5 / fmin(time_calls(1), time_calls(1)) + 1;
  double best = INFINITY, cycle = INFINITY;
  for (double start = now(); now() - start < 0.008;) {
    best = fmin(best, time_calls(count) / count);
    cycle = fmin(cycle, seconds_of_a_cycle());
  }
  printf(" %.0f", best / cycle);
}
