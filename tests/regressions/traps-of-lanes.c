// Where lanes could differ from the source: ties, NaNs, the ends of ranges, and near overlaps.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define N 75
#define KERNEL __attribute__((noinline))
#define EACH(n) for (int i = 0; i < (n); i++)

static unsigned hash;

KERNEL static void mix(const void *data, int size) {
  EACH(size) hash = hash * 31 + ((const uint8_t *)data)[i];
}

static void report(const char *name) {
  printf("%s %08x\n", name, hash);
  hash = 0;
}

KERNEL float first_least(int n, const float *a) {
  float least = a[0];
  EACH(n) least = a[i] < least ? a[i] : least;
  return least;
}

// A NaN replaces the minimum, and the next element replaces the NaN.
KERNEL float last_least(int n, const float *a) {
  float least = a[0];
  EACH(n) least = least < a[i] ? least : a[i];
  return least;
}

KERNEL int first_place(int n, const int *a) {
  int place = -1, least = INT32_MAX;
  EACH(n) if (a[i] < least) least = a[i], place = i;
  return place;
}

KERNEL int last_place(int n, const int *a) {
  int place = -1, least = INT32_MAX;
  EACH(n) if (a[i] <= least) least = a[i], place = i;
  return place;
}

static void minima(void) {
  static const float pairs[][2] = {{0.0f, -0.0f}, {-0.0f, 0.0f}, {NAN, -1}, {-1, NAN}};
  float a[N];
  int b[N];
  for (int pair = 0; pair < 4; pair++) {
    for (int at = 0; at < N; at += 7) {
      EACH(N) a[i] = 1 + i % 5;
      a[at] = pairs[pair][0], a[(at + 27) % N] = pairs[pair][1];
      float found[] = {first_least(N, a), last_least(N, a)};
      mix(found, sizeof found);
    }
    report("minima");
  }
  for (int at = 0; at < N; at += 7) {
    EACH(N) b[i] = at ? 5 : INT32_MAX;
    if (at) b[at] = b[(at + 27) % N] = b[(at + 32) % N] = INT32_MIN;
    printf("%d-%d ", first_place(N, b), last_place(N, b));
  }
  puts("places");
}

KERNEL void bytes(int n, const uint8_t *a, const uint8_t *b, uint8_t out[restrict][N]) {
  EACH(n) out[0][i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];
  EACH(n) out[1][i] = (a[i] + b[i] + 1) >> 1;
  EACH(n) out[2][i] = (a[i] - b[i]) >> 1;
  EACH(n) out[3][i] = a[i] * b[i] / 255;
}

KERNEL int64_t shorts(int n, const int16_t *a, const int16_t *b, int16_t out[restrict][N]) {
  int64_t dot = 0;
  EACH(n) out[0][i] = (a[i] * b[i] + 0x4000) >> 15;
  EACH(n) out[1][i] = (uint32_t)(uint16_t)a[i] * (uint16_t)b[i] >> 16;
  EACH(n) out[2][i] = (a[i] < 0 ? -a[i] : a[i]) >> 1;
  EACH(n) out[3][i] = a[i] - b[i] < 0 ? 0 : a[i] - b[i] > 255 ? 255 : a[i] - b[i];
  EACH(n) dot += a[i] * b[i];
  return dot;
}

static void ends_of_ranges(void) {
  static const int ends[] = {-32768, -32767, -1, 0, 1, 127, 128, 32767};
  uint8_t a[N], b[N], narrow[4][N];
  int16_t x[N], y[N], wide[4][N];
  EACH(N) a[i] = x[i] = ends[i % 8], b[i] = y[i] = ends[i / 8 % 8];
  // Two such products side by side overflow 32 bits.
  x[1] = -32768;
  bytes(N, a, b, narrow);
  mix(narrow, sizeof narrow);
  printf("%lld ", (long long)shorts(N, x, y, wide));
  mix(wide, sizeof wide);
  report("ends");
}

KERNEL void copy(int n, uint8_t *to, const uint8_t *from) {
  while (n-- > 0) *to++ = *from++ + 1;
}

KERNEL void echo(int n, int *a, int distance) { EACH(n) a[i] = a[i + distance] + 1; }

static void overlaps(void) {
  uint8_t a[3 * N];
  int b[3 * N];
  for (int distance = -66; distance <= 66; distance++) {
    EACH(3 * N) a[i] = b[i] = 7 * i;
    copy(N, a + N, a + N + distance);
    echo(N, b + N, distance);
    unsigned sum = 0;
    EACH(N) sum += (a[N + i] + b[N + i]) * (i + 1);
    mix(&sum, sizeof sum);
  }
  report("overlaps");
}

// The lanes pass through a scratch slot, which each round of the outer loop fills anew.
KERNEL void every_second(int rows, int w, uint8_t *restrict C, const uint8_t *restrict B) {
  for (int r = 0; r < rows; r++)
    for (uint64_t i = 0; i < 32; i += 2) C[r * w + i] = B[r * w + i] + 1;
  // With more to compute, lanes are sure to pay.
  for (int r = 0; r < rows; r++)
    for (uint64_t i = 1; i < 33; i += 2) C[r * w + i] = B[r * w + i] * B[r * w + i] / 3 + 1;
}

int main(void) {
  minima();
  ends_of_ranges();
  overlaps();
  uint8_t B[120], C[120] = {0};
  EACH(120) B[i] = 3 * i;
  every_second(3, 40, C, B);
  mix(C, sizeof C);
  report("every second");
}
