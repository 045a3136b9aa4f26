// Stores that become vectors, sums that share their shuffles, clamps of `long`, and short loops.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

typedef struct { float re, im; } number;

static uint64_t state = 1, digest;
static int next(void) { return (int)((state = state * 6364136223846793005u + 1442695040888963407u) >> 32); }

static void show(const char *name, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) digest = digest * 1099511628211u + ((const unsigned char *)data)[i];
  if (name) printf("%s %016llx\n", name, (unsigned long long)digest);
}

APART void add_four(float *out, const float *a, const float *b) {
  float x = a[0] + b[0], y = b[1] + a[1], z = a[2] + b[2], w = a[3] + b[3];
  out[2] = z * 3, out[0] = x * 3, out[3] = w * 3, out[1] = y * 3;
}

APART void add_in_turn(int *out, const int *a) {
  out[0] = a[0] + 1, out[1] = a[1] + 2, out[2] = a[2] + 3, out[3] = a[3] + 4;
}

APART void load_between(int *p, int *q) {
  int a = p[0], b = p[1];
  q[5] = 7;
  int c = p[2], d = p[3];
  p[8] = a >> 2, p[9] = b >> 2, p[10] = c >> 2, p[11] = d >> 2;
}

APART void butterfly(double *restrict x) {
  double a = x[0], b = x[1], c = x[2], d = x[3];
  x[0] = a + c, x[1] = b + d, x[2] = a - c, x[3] = b - d;
  x[1] = x[0] * x[3];
}

APART int block_sums(const short *x, int rows) {
  short sum[16] = {0};
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < 16; i++) sum[i] ^= x[16 * r + i];
  return sum[rows & 15] + sum[0];
}

APART void four_dots(const int8_t *w, const int8_t *x, int n, int *out) {
  int a = 1, b = 2, c = 3, d = 4;
  for (int i = 0; i < n; i++) a += w[i] * x[i], b += w[n + i] * x[i], c += w[2 * n + i] * x[i], d += w[3 * n + i] * x[i];
  out[0] = a, out[2] = b, out[4] = c, out[6] = d;
}

APART void clamp(const long *in, short *narrow, int *wide, unsigned char *bytes, int n) {
  for (int i = 0; i < n; i++) {
    long v = in[i];
    narrow[i] = v > 32767 ? 32767 : v < -32768 ? -32768 : (short)v;
    wide[i] = v > INT_MAX ? INT_MAX : v < INT_MIN ? INT_MIN : (int)v;
    bytes[i] = v < 0 ? 0 : v > 255 ? 255 : (unsigned char)v;
  }
}

APART long cut(long v) { return (v > 5000000000 ? 7 : (int)v) + (long)(short)v + (signed char)(v >> 3); }

APART void least(unsigned *best, const unsigned *x, unsigned *most, int n) {
  for (int i = 0; i < n; i++) best[i] = x[i] < best[i] ? x[i] : best[i], most[i] = x[i] <= most[i] ? most[i] : x[i];
}

APART void transform(number *x, const number *twiddle, int n) {
  for (int half = 1; half < n; half *= 2)
    for (int base = 0; base < n; base += 2 * half)
      for (int k = 0; k < half; k++) {
        number w = twiddle[k], *a = &x[base + k], *b = a + half;
        float re = b->re * w.re - b->im * w.im, im = b->re * w.im + b->im * w.re;
        b->re = a->re - re, b->im = a->im - im, a->re += re, a->im += im;
      }
}

APART void oscillate(short *out, int n, unsigned step) {
  static const int8_t wave[16] = {0, 3, 5, 6, 7, 6, 5, 3, 0, -3, -5, -6, -7, -6, -5, -3};
  unsigned phase = 99;
  for (int i = 0; i < n; i++, phase += step) out[i] = wave[phase >> 28] * wave[((phase >> 28) + 4) & 15];
}

APART unsigned cascade(const int *in, int n, int order) {
  unsigned stage[12] = {0}, total = 0;
  for (int i = 0; i < n; i++) {
    unsigned v = in[i];
    for (int s = 0; s < order; s++) v = stage[s] = stage[s] * 3 + (v >> 1);
    total ^= v;
  }
  return total;
}

APART void pool(const uint8_t *in, uint8_t *out, int from, int to, int channels) {
  for (int c = 0; c < channels; c++) {
    uint8_t best = 0;
    for (int x = from; x < to; x++) best = in[x * channels + c] > best ? in[x * channels + c] : best;
    out[c] = best;
  }
}

APART void cheapest(const unsigned *x, int rows, int n, uint8_t *shifts) {
  for (int r = 0; r < rows; r++) {
    uint64_t best = UINT64_MAX;
    for (unsigned k = 0; k < 20; k++) {
      uint64_t bits = 0;
      for (int i = 0; i < n; i++) bits += (x[r * n + i] >> 12 >> k) + 1000 * k;
      if (bits < best) best = bits, shifts[r] = k;
    }
  }
}

int main(void) {
  static int ints[600], more[600], out[8];
  static float floats[300];
  static short shorts[400];
  static uint8_t bytes[900], pooled[90];
  static long longs[70];
  static number x[64], twiddle[32];
  for (int i = 0; i < 600; i++) ints[i] = next(), more[i] = next();
  for (int i = 0; i < 300; i++) floats[i] = next() % 100 / 7.0f;
  for (int i = 0; i < 900; i++) bytes[i] = next();
  for (int i = 0; i < 400; i++) shorts[i] = next();
  for (int i = 0; i < 70; i++) longs[i] = (long)next() * 977 / (1L << i % 40);
  for (int at = 0; at < 8; at++) add_four(floats + at, floats + 3, floats + 5);
  show("add_four", floats, sizeof floats);
  for (int at = 0; at < 8; at++) {
    int few[20];
    for (int i = 0; i < 20; i++) few[i] = ints[i] / 2;
    add_in_turn(few + at, few + 4), load_between(few + 5, few + at), show(0, few, sizeof few);
  }
  show("overlaps", 0, 0);
  double four[4] = {1.5, -2.25, 0.1, 7};
  butterfly(four), show("butterfly", four, sizeof four);
  for (int n = 0; n < 200; n += 1 + n / 4) {
    out[1] = block_sums(shorts, n % 25), four_dots((int8_t *)bytes, (int8_t *)bytes + 7, n, out);
    out[3] = cascade(ints, n, n % 13), show(0, out, sizeof out);
  }
  show("sums", 0, 0);
  for (int n = 1; n <= 70; n += 23) clamp(longs, shorts, more + 500, bytes + 800, n);
  for (int i = 0; i < 70; i++) longs[i] = cut(longs[i]);
  show(0, shorts, sizeof shorts), show(0, longs, sizeof longs), show("clamp", bytes, sizeof bytes);
  least((unsigned *)more, (unsigned *)ints, (unsigned *)more + 200, 131), show("least", more, sizeof more);
  memcpy(x, floats, sizeof x), memcpy(twiddle, floats + 200, sizeof twiddle);
  transform(x, twiddle, 64), show("transform", x, sizeof x);
  oscillate(shorts, 333, 0x0badcafe), oscillate(shorts + 333, 67, 1), show("oscillate", shorts, sizeof shorts);
  for (int channels = 1; channels <= 90; channels += 1 + channels / 2)
    pool(bytes, pooled, channels % 3, channels % 10, channels), show(0, pooled, sizeof pooled);
  show("pool", 0, 0);
  cheapest((unsigned *)ints, 6, 100, pooled), show("cheapest", pooled, 6);
}
