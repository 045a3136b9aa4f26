// Times one kernel and prints the time and checksums of its arrays as JSON. `workload.h`, which
// `cargo xtask bench` writes from the kernel's comments, calls the generators below.
#define _GNU_SOURCE
#include <math.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum element { DOUBLE, FLOAT, LONG, INT, SHORT, BYTE };
static const size_t element_bytes[] = {8, 4, 8, 4, 2, 1};
static const double tolerances[] = {1e-9, 2e-5, 0, 0, 0, 0};

static struct array {
  enum element element;
  size_t count;
  void *data, *allocation;
} arrays[32];
static int array_count;

static double random_fraction(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (*state >> 11) * 0x1p-53;
}

static void set_element(struct array *array, size_t i, double value) {
  switch (array->element) {
    case DOUBLE: ((double *)array->data)[i] = value; break;
    case FLOAT: ((float *)array->data)[i] = value; break;
    case LONG: ((int64_t *)array->data)[i] = value; break;
    case INT: ((int *)array->data)[i] = (int64_t)value; break;
    case SHORT: ((short *)array->data)[i] = (int64_t)value; break;
    case BYTE: ((unsigned char *)array->data)[i] = (int64_t)value; break;
  }
}

// Arrays that all start a page would share their cache sets, and loads would wait for unrelated
// stores. That would decide the time of a kernel that runs in the first-level cache.
static size_t stagger;

// An array of values that are uniform in [low, high).
static void *uniform(enum element element, size_t count, double low, double high) {
  uint64_t state = array_count + 1;
  size_t skipped = stagger * (12 - array_count % 12);
  char *allocation = aligned_alloc(4096, (skipped + count * element_bytes[element] + 4095) / 4096 * 4096);
  if (!allocation) abort();
  struct array *array = &arrays[array_count++];
  *array = (struct array){element, count, allocation + skipped, allocation};
  for (size_t i = 0; i < count; i++) set_element(array, i, low + (high - low) * random_fraction(&state));
  return array->data;
}

#define doubles(count) uniform(DOUBLE, count, 0, 1)
#define doubles_in(count, low, high) uniform(DOUBLE, count, low, high)
#define floats(count) uniform(FLOAT, count, 0, 1)
#define floats_in(count, low, high) uniform(FLOAT, count, low, high)
#define longs(count, low, high) uniform(LONG, count, low, high)
#define ints(count, low, high) uniform(INT, count, low, high)
#define shorts(count, low, high) uniform(SHORT, count, low, high)
#define zeros(count) uniform(INT, count, 0, 0)
#define bytes(count, high) uniform(BYTE, count, 0, high)
#define bytes_in(count, low, high) uniform(BYTE, count, low, high)

// For `// call:` lines. A kernel that repeats itself calls `between`, which no compiler sees into.
#define D(count) doubles(count)
#define F(count) floats(count)
#define I(count) ints(count, 0, 1000)
#define S(count) shorts(count, -4000, 4000)
#define B(count) bytes(count, 256)
void between(void) {}

// The numbers below `count`, in a random order.
static inline void *permutation(int count) {
  int *order = zeros(count);
  uint64_t state = array_count;
  for (int i = 0; i < count; i++) {
    int other = (i + 1) * random_fraction(&state);
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}

// Ascending numbers from 0, with gaps in [low, high).
static inline void *offsets(int count, int low, int high) {
  int *offset = ints(count, low, high);
  for (int i = 0; i < count; i++) offset[i] = i ? offset[i] + offset[i - 1] : 0;
  return offset;
}

// Characters that are about as frequent as in prose, and a zero after them.
static inline void *prose(int count) {
  static const char alphabet[] = "eeeeettttaaaoooiiinnnsssrrhhdllcumwfgypbvkTAS10         ,.\"<&\n";
  char *text = bytes(count + 1, sizeof alphabet - 1);
  for (int i = 0; i <= count; i++) text[i] = i < count ? alphabet[(int)text[i]] : 0;
  return text;
}

// The array that was made last, with one element changed: what a search is to find.
static inline void *planted(void *data, size_t index, double value) {
  set_element(&arrays[array_count - 1], index, value);
  return data;
}

// A pointer into the array that was made last, for arguments that overlap.
static inline void *inside(size_t index) {
  struct array *array = &arrays[array_count - 1];
  return (char *)array->data + index * element_bytes[array->element];
}

// Moves the array that was made last to a global of the kernel.
static inline void move_to(void *global, const void *data) {
  struct array *array = &arrays[array_count - 1];
  array->data = memcpy(global, data, array->count * element_bytes[array->element]);
}

// A symmetric and diagonally dominant matrix, which factorizes without pivoting.
static inline void *dominant(int n) {
  double (*matrix)[n] = doubles((size_t)n * n);
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) matrix[j][i] = matrix[i][j];
    matrix[i][i] += n;
  }
  return matrix;
}

// A table of pointers to the rows of the array that was made last, which lie in a random order.
// Each row keeps its contents. The addresses are left out of the checksums.
static inline void *shuffled_rows(void *data, int count) {
  size_t bytes = arrays[array_count - 1].count / count * element_bytes[arrays[array_count - 1].element];
  char *copy = memcpy(malloc(count * bytes), data, count * bytes);
  int *order = permutation(count);
  char **rows = longs(count, 0, 0);
  arrays[array_count - 1].count = 0;
  for (int i = 0; i < count; i++) rows[i] = memcpy((char *)data + order[i] * bytes, copy + i * bytes, bytes);
  free(copy);
  return rows;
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
    case LONG: return ((uint64_t *)array->data)[i] % 4294967291u;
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

static void print_arrays(void) {
  printf("\"arrays\": [");
  for (int i = 0; i < array_count; i++) {
    printf(i ? ",\n" : "\n");
    print_checksums(&arrays[i]);
  }
  printf("]");
}

static double time_calls(long count) {
  double start = now();
  while (count--) call();
  return now() - start;
}

// One call, on fresh inputs and with cold caches. A short one is tried several times.
static double run_cold(void) {
  double best = INFINITY, begin = now();
  for (int run = 0; run < 10 && now() - begin < 0.15; run++) {
    while (array_count) free(arrays[--array_count].allocation);
    prepare();
    evict_caches();
    best = fmin(best, time_calls(1));
  }
  print_arrays();
  return best;
}

// A thousand calls with warm caches, from the best of four runs of about 3 ms. The kernel is compiled
// apart, so no compiler can merge its calls. The results are those of the first call.
static double run_warm(void) {
  stagger = 320;
  prepare();
  call();
  print_arrays();
  long count = 1;
  double seconds;
  while ((seconds = time_calls(count)) < 3e-4) count *= 2;
  double best = seconds / count;
  for (int run = 0; run < 4; run++) {
    count = 3e-3 / best + 1;
    best = fmin(best, time_calls(count) / count);
  }
  return 1000 * best;
}

// Cores differ in speed, and consecutive processes tend to take turns on them. So all programs of a
// round get the same one.
static void keep_to_core(int round) {
  cpu_set_t allowed, chosen;
  if (sched_getaffinity(0, sizeof allowed, &allowed)) return;
  int skipped = round % CPU_COUNT(&allowed), core = 0;
  while (!CPU_ISSET(core, &allowed) || skipped--) core++;
  CPU_ZERO(&chosen);
  CPU_SET(core, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
}

int main(int count, char **arguments) {
  if (count > 1) keep_to_core(atoi(arguments[1]));
  printf("{");
  double seconds = WARM ? run_warm() : run_cold();
  printf(", \"seconds\": %g}\n", seconds);
}
