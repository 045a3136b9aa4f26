// Whole pixels that lie apart, channels that are sorted, and loops that halve a constant.
#include <stddef.h>
#include <stdio.h>

typedef void kernel(size_t, const unsigned char *, unsigned char *);
static unsigned char in[2600], out[2600];
static int places[300];

static void halve(size_t n, const unsigned char *from, unsigned char *restrict to) {
  for (size_t i = 0; i < n; i++)
    for (int c = 0; c < 4; c++) to[4 * i + c] = (from[8 * i + c] + from[8 * i + 4 + c] + 1) >> 1;
}

static void resample(size_t n, const unsigned char *from, unsigned char *restrict to) {
  for (size_t i = 0; i < n; i++) {
    const unsigned char *pixel = from + 4 * places[i];
    for (int c = 0; c < 4; c++) to[4 * i + c] = (3 * pixel[3 - c] + pixel[4 + c]) >> 2;
  }
}

static void mirror(size_t n, const unsigned char *from, unsigned char *restrict to) {
  for (size_t i = 0; i < n; i++)
    for (int c = 0; c < 8; c++) to[8 * i + c] = from[8 * (n - 1 - i) + c] ^ c;
}

static void planes(size_t n, const unsigned char *from, unsigned char *restrict to) {
  for (size_t i = 0; i < n; i++) {
    to[i] = from[4 * i + 1] > from[4 * i + 3] ? from[4 * i] : from[4 * i + 2];
    to[600 + i] = ((signed char)from[3 * i] * 5 + from[3 * i + 2]) / 8;
    to[1200 + i] = (from[4 * i + 3] & ~from[2 * i + 1]) | (from[2 * i] ^ from[n - i]);
  }
}

static void bits(size_t n, const unsigned char *from, unsigned char *restrict to) {
  for (size_t i = 0; i < n; i++)
    for (unsigned char mask = 0x80; mask; mask >>= 1) *to++ = from[i] & mask ? '1' : '0';
}

static void fours(size_t n, const unsigned char *from, unsigned char *restrict to) {
  size_t i = 0;
  for (; i + 4 <= n; i += 4)
    for (int c = 0; c < 4; c++) to[i + c] = from[i + c] + c;
  to[2000] = i;
}

static void threes(size_t n, const unsigned char *from, unsigned char *restrict to) {
  size_t i = 1;
  for (; i < n; i += 3) to[1000 + i] = from[i];
  to[2001] = i;
}

int main(void) {
  kernel *volatile kernels[] = {halve, resample, mirror, planes, bits, fours, threes};
  for (int i = 0; i < 2600; i++) in[i] = i * i * 29 >> 2;
  for (int i = 0; i < 300; i++) places[i] = i * 7 % 500;
  for (size_t n = 0; n < 300; n += 37) {
    unsigned sum = 0;
    for (int k = 0; k < 7; k++) {
      kernels[k](n, in, out);
      for (int i = 0; i < 2600; i++) sum = sum * 31 + out[i];
    }
    printf("%u\n", sum);
  }
  return 0;
}
