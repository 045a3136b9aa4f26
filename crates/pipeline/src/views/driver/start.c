// Calls a function of scoplab's assembly on generated inputs, and prints its best time.
// Build it beside the assembly: gcc -O2 kernel.s kernel-driver.c -lm && ./a.out
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define AT(type, address) (*(type *)(address))

static void **allocations;
static size_t allocation_count;

static inline char *allocate(size_t count, size_t size) {
  size_t bytes = (count * size / 64 + 1) * 64;
  allocations = realloc(allocations, (allocation_count + 1) * sizeof *allocations);
  char *block = aligned_alloc(64, bytes);
  if (!allocations || !block) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return allocations[allocation_count++] = memset(block, 0, bytes);
}

static inline double real(void) { return 0.125 + drand48(); }

// A large diagonal keeps factorizations away from NaNs.
static inline double in_matrix(long element, long row_length) {
  return real() + (element % (row_length + 1) == 0 ? 2 * row_length : 0);
}

static inline int below(int bound) { return bound > 1 ? 1 + lrand48() % (bound - 1) : 0; }
