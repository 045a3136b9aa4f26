// Times one kernel and prints the time and checksums of its arrays as JSON. `workload.h`, which
// `cargo xtask bench` writes from the kernel's comments, calls the generators below.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum element { DOUBLE, FLOAT, INT, SHORT, BYTE };
static const size_t element_bytes[] = {8, 4, 4, 2, 1};
static const double tolerances[] = {1e-9, 2e-5, 0, 0, 0};

static struct array {
  enum element element;
  size_t count;
  void *data;
} arrays[32];
static int array_count;

static double random_fraction(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (*state >> 11) * 0x1p-53;
}

// An array of values that are uniform in [low, high).
static void *uniform(enum element element, size_t count, double low, double high) {
  uint64_t state = array_count + 1;
  void *data = aligned_alloc(4096, (count * element_bytes[element] + 4095) / 4096 * 4096);
  if (!data) abort();
  for (size_t i = 0; i < count; i++) {
    double value = low + (high - low) * random_fraction(&state);
    switch (element) {
      case DOUBLE: ((double *)data)[i] = value; break;
      case FLOAT: ((float *)data)[i] = value; break;
      case INT: ((int *)data)[i] = value; break;
      case SHORT: ((short *)data)[i] = value; break;
      case BYTE: ((unsigned char *)data)[i] = value; break;
    }
  }
  arrays[array_count++] = (struct array){element, count, data};
  return data;
}

#define doubles(count) uniform(DOUBLE, count, 0, 1)
#define doubles_in(count, low, high) uniform(DOUBLE, count, low, high)
#define floats(count) uniform(FLOAT, count, 0, 1)
#define ints(count, low, high) uniform(INT, count, low, high)
#define shorts(count, low, high) uniform(SHORT, count, low, high)
#define zeros(count) uniform(INT, count, 0, 0)
#define bytes(count, high) uniform(BYTE, count, 0, high)

// A symmetric and diagonally dominant matrix, which factorizes without pivoting.
static inline void *dominant(int n) {
  double (*matrix)[n] = doubles((size_t)n * n);
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) matrix[j][i] = matrix[i][j];
    matrix[i][i] += n;
  }
  return matrix;
}

#include "workload.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static void evict_caches(void) {
  static volatile char junk[64 << 20];
  for (size_t i = 0; i < sizeof junk; i += 64) junk[i]++;
}

static double element_at(const struct array *array, size_t i) {
  switch (array->element) {
    case DOUBLE: return ((double *)array->data)[i];
    case FLOAT: return ((float *)array->data)[i];
    case INT: return ((int *)array->data)[i];
    case SHORT: return ((short *)array->data)[i];
    default: return ((unsigned char *)array->data)[i];
  }
}

// Random weights make the sums notice elements that have changed places.
static void print_checksums(const struct array *array) {
  size_t stretch = array->count / 1000 + 16;
  uint64_t state = 0;
  printf("{\"tolerance\": %g, \"sums\": [", tolerances[array->element]);
  for (size_t start = 0; start < array->count; start += stretch) {
    double sum = 0, magnitude = 0;
    for (size_t i = start; i < start + stretch && i < array->count; i++) {
      double term = element_at(array, i) * (1 + random_fraction(&state));
      sum += term;
      magnitude += fabs(term);
    }
    printf(start ? "," : "");
    printf(isfinite(magnitude) ? "[%.17g,%.17g]" : "null", sum, magnitude);
  }
  printf("]}");
}

// A short kernel is repeated on fresh inputs, each time with cold caches.
int main(void) {
  double best = INFINITY, begin = now();
  for (int run = 0; run < 10 && now() - begin < 0.15; run++) {
    while (array_count) free(arrays[--array_count].data);
    prepare();
    evict_caches();
    double start = now();
    call();
    best = fmin(best, now() - start);
  }
  printf("{\"seconds\": %g, \"arrays\": [", best);
  for (int i = 0; i < array_count; i++) {
    printf(i ? ",\n" : "\n");
    print_checksums(&arrays[i]);
  }
  printf("]}\n");
}
