#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

//= reference
void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

//= equivalent: unrolled with a remainder loop | for all n >= 0
void axpy(int n, float a, const float *x, float *y) {
  int i;
  for (i = 0; i <= n - 4; i += 4) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
    y[i + 2] += a * x[i + 2];
    y[i + 3] += a * x[i + 3];
  }
  for (; i < n; i++) y[i] += a * x[i];
}

//= equivalent: the remainder first, as in the reference BLAS
void axpy(int n, float a, const float *x, float *y) {
  int m = n % 3;
  if (m != 0) {
    for (int i = 0; i < m; i++) y[i] += a * x[i];
    if (n < 3) return;
  }
  for (int i = m; i < n; i += 3) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
    y[i + 2] += a * x[i + 2];
  }
}

//= equivalent: pointers, and a switch for the rest
void axpy(int n, float a, const float *x, float *y) {
  while (n >= 4) {
    y[0] += a * x[0]; y[1] += a * x[1]; y[2] += a * x[2]; y[3] += a * x[3];
    x += 4; y += 4; n -= 4;
  }
  switch (n) {
  case 3: y[2] += a * x[2];
  case 2: y[1] += a * x[1];
  case 1: y[0] += a * x[0];
  }
}

//= equivalent: backwards with an unsigned variable
void axpy(int n, float a, const float *x, float *y) {
  if (n <= 0) return;
  for (size_t i = n; i-- > 0;) y[i] += a * x[i];
}

//= equivalent: until an unsigned variable wraps around
void axpy(int n, float a, const float *x, float *y) {
  for (unsigned i = n - 1; i < (unsigned)n; i--) y[i] += a * x[i];
}

//= equivalent: an end pointer, and a do loop
void axpy(int n, float a, const float *x, float *y) {
  const float *end = x + n;
  if (n > 0) do *y++ += *x * a; while (++x != end);
}

//= equivalent: pipelined, with the first load peeled
void axpy(int n, float a, const float *x, float *y) {
  if (n < 1) return;
  float next = a * x[0];
  for (int i = 0; i < n - 1; i++) {
    float own = next;
    next = a * x[i + 1];
    y[i] += own;
  }
  y[n - 1] += next;
}

//= equivalent: an endless loop with a break, and a macro
#define STEP(k) do { y[k] += a * x[k]; } while (0)
void axpy(int n, float a, const float *x, float *y) {
  int i = 0;
  for (;;) {
    if (i >= n) break;
    STEP(i);
    if (++i >= n) return;
    STEP(i);
    i++;
  }
}

//= equivalent: a check for overlap with a fallback
void axpy(int n, float a, const float *x, float *y) {
  if (x + n <= y || y + n <= x)
    for (int i = n - 1; i >= 0; i--) y[i] += a * x[i];
  else
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

//= unknown: a check for overlap with a wrong fallback
void axpy(int n, float a, const float *x, float *y) {
  if ((size_t)(x + n) <= (size_t)y || (size_t)(y + n) <= (size_t)x)
    for (int i = n - 1; i >= 0; i--) y[i] += a * x[i];
  else
    for (int i = 1; i < n; i++) y[i] += a * x[i];
}

//= different: no remainder loop | n = 1 | y[0] | n mod 4 = 0 | as it was
void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i + 3 < n; i += 4)
    for (int u = 0; u < 4; u++) y[i + u] += a * x[i + u];
}

//= different: past the end | n = 1 | y[1] | n mod 2 = 0
void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i += 2) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
  }
}

//= different: an assertion in place of a remainder | n = 1 | n mod 2 = 0
void axpy(int n, float a, const float *x, float *y) {
  assert(n % 2 == 0);
  for (int i = 0; i < n; i += 2) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
  }
}

//= different: one remainder in 64 is lost | n = 63 | y[62] | mod 64
void axpy(int n, float a, const float *x, float *y) {
  int whole = n & ~63, rest = n & 63;
  for (int i = 0; i < whole; i++) y[i] += a * x[i];
  for (int i = 0; i < rest && i < 62; i++) y[whole + i] += a * x[whole + i];
}

//= different: an unsigned bound wraps around | n = 0 | n >= 3
void axpy(int n, float a, const float *x, float *y) {
  size_t i = 0, count = n;
  for (; i < count - 3; i += 4)
    for (int u = 0; u < 4; u++) y[i + u] += a * x[i + u];
  for (; i < count; i++) y[i] += a * x[i];
}

//= different: a count that is too narrow | n = 65536
void axpy(int n, float a, const float *x, float *y) {
  unsigned short count = n;
  for (int i = 0; i < count; i++) y[i] += a * x[i];
}

//= different: peeled without a guard | n = 0 | n > 0
void axpy(int n, float a, const float *x, float *y) {
  y[0] += a * x[0];
  for (int i = 1; i < n; i++) y[i] += a * x[i];
}

//= different: nothing to do for a = 0, but for NaNs and zeros
void axpy(int n, float a, const float *x, float *y) {
  if (a == 0) return;
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

//= different: fused multiply-add
void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++) y[i] = fmaf(a, x[i], y[i]);
}

//= equivalent contract: fused multiply-add | fma
void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++) y[i] = fmaf(a, x[i], y[i]);
}

//= reference
double dot(int n, const double *x, const double *y) {
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i] * y[i];
  return s;
}

//= equivalent: unrolled in order | however the arrays overlap
double dot(int n, const double *x, const double *y) {
  double s = 0;
  int last = n - n % 3, i;
  for (i = 0; i < last; i += 3) s = s + x[i] * y[i] + x[i + 1] * y[i + 1] + x[i + 2] * y[i + 2];
  while (i < n) { s += x[i] * y[i]; i++; }
  return s;
}

//= equivalent: moving pointers, in the main loop and in the remainder
double dot(int n, const double *x, const double *y) {
  double s = 0;
  for (int pairs = n >> 1; pairs > 0; pairs--, x += 2, y += 2) s = s + x[0] * y[0] + x[1] * y[1];
  for (int rest = n & 1; rest; rest--) s += *x++ * *y++;
  return s;
}

//= equivalent fast: four accumulators | reordered
double dot(int n, const double *x, const double *y) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  int i = 0;
  for (; i + 4 <= n; i += 4) {
    s0 += x[i] * y[i];
    s1 += x[i + 1] * y[i + 1];
    s2 += x[i + 2] * y[i + 2];
    s3 += y[i + 3] * x[i + 3];
  }
  double s = (s0 + s1) + (s2 + s3);
  for (; i < n; i++) s += x[i] * y[i];
  return s;
}

//= equivalent fast: an array of lanes | reordered
double dot(int n, const double *x, const double *y) {
  double lanes[8] = {0}, s = 0;
  for (int i = 0; i < n / 8; i++)
    for (int l = 0; l < 8; l++) lanes[l] += x[8 * i + l] * y[8 * i + l];
  for (int i = n / 8 * 8; i < n; i++) lanes[0] += x[i] * y[i];
  for (int l = 0; l < 8; l++) s += lanes[l];
  return s;
}

//= equivalent fast: backwards | reordered
double dot(int n, const double *x, const double *y) {
  double s = 0;
  for (int i = n; i > 0; i--) s += x[i - 1] * y[i - 1];
  return s;
}

//= equivalent fast: pairs summed first | reordered
double dot(int n, const double *x, const double *y) {
  double s = n & 1 ? x[n - 1] * y[n - 1] : 0;
  for (int i = 0; i + 1 < n; i += 2) s += x[i] * y[i] + x[i + 1] * y[i + 1];
  return s;
}

//= different: two accumulators under strict rules | the result
double dot(int n, const double *x, const double *y) {
  double s0 = 0, s1 = 0;
  int i = 0;
  for (; i + 2 <= n; i += 2) { s0 += x[i] * y[i]; s1 += x[i + 1] * y[i + 1]; }
  if (i < n) s0 += x[i] * y[i];
  return s0 + s1;
}

//= different: the first term without its zero | n = 1 | -0.0
double dot(int n, const double *x, const double *y) {
  if (n <= 0) return 0;
  double s = x[0] * y[0];
  for (int i = 1; i < n; i++) s += x[i] * y[i];
  return s;
}

//= different fast: an accumulator is left out | n = 3 | n <= 2
double dot(int n, const double *x, const double *y) {
  double s0 = 0, s1 = 0, s2 = 0;
  int i = 0;
  for (; i + 3 <= n; i += 3) { s0 += x[i] * y[i]; s1 += x[i + 1] * y[i + 1]; s2 += x[i + 2] * y[i + 2]; }
  for (; i < n; i++) s0 += x[i] * y[i];
  return s0 + s1;
}

//= different fast: a term is there twice beyond a block | n = 301
double dot(int n, const double *x, const double *y) {
  double s = 0;
  for (int b = 0; b < n; b += 300) {
    double part = 0;
    for (int i = b; i <= b + 300 && i < n; i++) part += x[i] * y[i];
    s += part;
  }
  return s;
}

//= reference
void normalize(int n, const float *in, float *mid, float *out, float *total) {
  for (int i = 0; i < n; i++) mid[i] = in[i] * in[i];
  *total = 0;
  for (int i = 0; i < n; i++) *total += mid[i];
  for (int i = 0; i < n; i++) out[i] = sqrtf(mid[i] / *total);
}

//= equivalent: fused where that is legal
void normalize(int n, const float *in, float *mid, float *out, float *total) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    float v = in[i];
    sum += mid[i] = v * v;
  }
  for (int i = 0; i < n; i++) out[i] = sqrtf(in[i] * in[i] / sum);
  total[0] = sum;
}

//= different: fused too far | n = 2 | out[0]
void normalize(int n, const float *in, float *mid, float *out, float *total) {
  *total = 0;
  for (int i = 0; i < n; i++) {
    *total += mid[i] = in[i] * in[i];
    out[i] = sqrtf(mid[i] / *total);
  }
}

//= different: an array that the caller sees is no longer written | mid[0]
void normalize(int n, const float *in, float *mid, float *out, float *total) {
  *total = 0;
  for (int i = 0; i < n; i++) *total += in[i] * in[i];
  for (int i = 0; i < n; i++) out[i] = sqrtf(in[i] * in[i] / *total);
}

//= reference
void scan(int n, double a[n], const double b[n]) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1] * 0.5 + b[i];
}

//= equivalent: a recurrence in a register, unrolled
void scan(int n, double a[n], const double b[n]) {
  if (n < 2) return;
  double last = a[0];
  int i = 1;
  for (; i < n - 1; i += 2) {
    double own = last / 2 + b[i];
    a[i] = own;
    a[i + 1] = last = b[i + 1] + 0.5 * own;
  }
  if (i < n) a[i] = last * 0.5 + b[i];
}

//= different: a load beyond the declared length | out of bounds
void scan(int n, double a[n], const double b[n]) {
  if (n < 2) return;
  double next = b[1];
  for (int i = 1; i < n; i++) {
    a[i] = a[i - 1] * 0.5 + next;
    next = b[i + 1];
  }
}

//= different: reversed | n = 3
void scan(int n, double a[n], const double b[n]) {
  for (int i = n - 1; i >= 1; i--) a[i] = a[i - 1] * 0.5 + b[i];
}

//= reference
void reverse(int n, int *a) {
  int copy[n + 1];
  for (int i = 0; i < n; i++) copy[i] = a[i];
  for (int i = 0; i < n; i++) a[i] = copy[n - 1 - i];
}

//= equivalent: in place, through a helper with pointers
static void swap(int *x, int *y) { int t = *x; *x = *y; *y = t; }
void reverse(int n, int *a) {
  for (int i = 0, j = n - 1; i < j; i++, j--) swap(&a[i], a + j);
}

//= different: swapped twice | n = 2
void reverse(int n, int *a) {
  for (int i = 0; i < n; i++) { int t = a[i]; a[i] = a[n - 1 - i]; a[n - 1 - i] = t; }
}

//= reference
void shift(int n, short *a) {
  for (int i = n - 1; i > 0; i--) a[i] = a[i - 1];
}

//= equivalent: memmove
void shift(int n, short *a) {
  if (n > 1) memmove(a + 1, a, (n - 1) * sizeof(short));
}

//= different: forwards | n = 3
void shift(int n, short *a) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1];
}

//= reference
void scale(int w, int h, float *image, float gain) {
  for (int i = 0; i < w * h; i++) image[i] *= gain;
}

//= equivalent: a flat loop over a product, unrolled
void scale(int w, int h, float *image, float gain) {
  int total = w * h, i = 0;
  for (; i + 1 < total; i += 2) { image[i] *= gain; image[i + 1] *= gain; }
  if (total % 2) image[total - 1] *= gain;
}

//= equivalent: by columns
void scale(int w, int h, float *image, float gain) {
  for (int x = 0; x < w; x++)
    for (int y = 0; y < h; y++) image[y * w + x] *= gain;
}

//= different: a flat loop over a product without its remainder | w = 1, h = 1
void scale(int w, int h, float *image, float gain) {
  for (int i = 0; i + 1 < w * h; i += 2) { image[i] *= gain; image[i + 1] *= gain; }
}
