#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int clamp(int v, int low, int high) {
  if (v < low) return low;
  return v > high ? high : v;
}

/* NaN gives `low`, so the result can be converted to an integer. */
#define LIMIT(name, T) \
  static inline T name(T v, T low, T high) { v = v > low ? v : low; return v < high ? v : high; }
LIMIT(limitf, float)
LIMIT(limit, double)

static uint64_t checksum;
static void keep(uint64_t bits) { checksum = (checksum ^ checksum >> 29) * 1000003 + bits; }
static void keep_real(double value) {
  union { double real; uint64_t bits; } both = {value};
  keep(value == value ? both.bits : 0);
}

void (*guard)(void *, long, int);

/* The numbers in a plan: see `calls.rs`. */
enum { BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, TYPES };
enum { SMALL, MEDIUM, SPARSE, RANDOM, EXTREME, FLAVORS };
enum { WRITTEN = 1, GUARDED = 2, TERMINATED = 4 };
enum { SIZES = 6, SLOT = 10 * 4096, SLOTS = 10, PERIOD = 263 };
struct place { int start, count, type, flavor, flags; };

static const int widths[] = {1, 2, 4, 8, 4, 8};
static char *memory, *patterns[TYPES][FLAVORS];
static const int *sizes;
static void *arrays[SLOTS];
static int lengths[SLOTS];

static uint64_t integer(uint64_t random, int flavor, int bits) {
  switch (flavor) {
    case SMALL: return random % 8 - 2;
    case MEDIUM: return random % 16 ? random / 16 % 80 - 8 : random / 16 % 65536 - 32768;
    case SPARSE: return random % 50 ? 1 : random / 50 % 4 - 1;
    case RANDOM: return random * 0x9e3779b97f4a7c15 >> 3 ^ random << 40;
    default: return ((random & 4) << (bits - 3)) + random % 3 - 1;
  }
}

static double real(uint64_t random, int flavor) {
  static const double special[] = {NAN, INFINITY, -INFINITY, -0.0, 0.0, -0.0, 0.0, 1e-40, 3e38};
  switch (flavor) {
    case SMALL: return random % 4 ? (double)(random / 4 % 3) : -0.0;
    case MEDIUM: return random % 1200 / 4.0 - 40;
    case SPARSE: return random % 50 ? 1 : special[random / 50 % 9];
    case RANDOM: return random % 16777216 / 8388593.0 - 1;
    default: return random % 3 ? random / 3 % 9 - 4.0 : special[random / 3 % 9];
  }
}

static void start(void) {
  uint64_t state = 1;
  memory = aligned_alloc(4096, SLOTS * SLOT);
  for (int type = 0; type < TYPES; type++)
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
      char *p = patterns[type][flavor] = malloc(16 * PERIOD * widths[type]);
      for (int k = 0; k < PERIOD; k++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        if (type == FLOAT) ((float *)p)[k] = real(state >> 24, flavor);
        else if (type == DOUBLE) ((double *)p)[k] = real(state >> 24, flavor);
        else {
          uint64_t bits = integer(state >> 24, flavor, 8 * widths[type]);
          memcpy(p + k * widths[type], &bits, widths[type]);
        }
      }
      for (int k = PERIOD * widths[type]; k < 16 * PERIOD * widths[type]; k *= 2) memcpy(p + k, p, k);
    }
}

typedef uint64_t __attribute__((may_alias, aligned(1))) word;

static void keep_array(const char *p, int count, int type) {
  uint64_t sum = 0;
  int k = 0, bytes = count * widths[type];
  if (type == FLOAT) for (; k < count; k++) keep_real(((const float *)p)[k]);
  else if (type == DOUBLE) for (; k < count; k++) keep_real(((const double *)p)[k]);
  else {
    for (; k + 8 <= bytes; k += 8) sum = (sum ^ sum >> 29) * 1000003 + *(const word *)(p + k);
    for (; k < bytes; k++) sum = sum * 257 + p[k];
    keep(sum);
  }
}

/* For each call, a plan holds the sizes and then a place for each array. */
static void run(long seed, void (*call)(void), const int *plan, int calls, int count) {
  for (; calls--; plan += SIZES + 5 * count) {
    struct place places[SLOTS];
    memcpy(places, plan + SIZES, count * sizeof *places);
    sizes = plan;
    for (int a = 0; a < count; a++) {
      struct place *it = &places[a];
      int width = widths[it->type], first = (seed * 31 + a * 57 + sizes[0]) % PERIOD;
      arrays[a] = memory + it->start;
      lengths[a] = it->count * width;
      memcpy(arrays[a], patterns[it->type][it->flavor] + first * width, lengths[a]);
      if (it->flags & TERMINATED) memset(memory + it->start + sizes[0] * width, 0, width);
    }
    int guards = guard && count && places[0].flags & GUARDED;
    if (guards) guard(memory, count * SLOT, 0);
    for (int a = 0; guards && a < count; a++)
      if (lengths[a]) guard(arrays[a], lengths[a], 1 + (places[a].flags & WRITTEN));
    call();
    if (guards) guard(memory, count * SLOT, 2);
    for (int a = 0; a < count; a++)
      if (places[a].flags & WRITTEN) keep_array(arrays[a], places[a].count, places[a].type);
  }
  printf("%ld %lx\n", seed, checksum);
  checksum = 0;
}
