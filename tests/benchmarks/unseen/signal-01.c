// Windowed complex FFTs of overlapping frames, by radix-2 decimation in time.
// sizes: points=1024 frames=128
// arguments: points, frames, points / 2, floats_in(points * (frames + 1), -1, 1), floats(points), floats(points), zeros(points), floats(2 * points * frames)
#include <math.h>

typedef struct {
  float re, im;
} cpx;

static inline cpx cmul(cpx a, cpx b) { return (cpx){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

static void butterflies(cpx *x, int n, const cpx *twiddles) {
  for (int half = 1, step = n / 2; half < n; half *= 2, step /= 2) {
    for (cpx *a = x; a < x + n; a += 2 * half) {
      cpx *b = a + half;
      for (int k = 0; k < half; k++) {
        cpx t = cmul(b[k], twiddles[k * step]);
        b[k].re = a[k].re - t.re;
        b[k].im = a[k].im - t.im;
        a[k].re += t.re;
        a[k].im += t.im;
      }
    }
  }
}

void kernel(int n, int frames, int hop, const float *samples, const float *window, float *table, int *reversed,
            float *spectra) {
  cpx *twiddles = (cpx *)table;
  for (int k = 0; k < n / 2; k++) {
    double angle = -6.283185307179586 * k / n;
    twiddles[k].re = (float)cos(angle);
    twiddles[k].im = (float)sin(angle);
  }
  reversed[0] = 0;
  for (int i = 1; i < n; i++) reversed[i] = reversed[i >> 1] >> 1 | (i & 1 ? n / 2 : 0);
  for (int f = 0; f < frames; f++) {
    const cpx *in = (const cpx *)samples + f * hop;
    cpx *out = (cpx *)spectra + f * n;
    for (int i = 0; i < n; i++) {
      out[reversed[i]].re = in[i].re * window[i];
      out[reversed[i]].im = in[i].im * window[i];
    }
    butterflies(out, n, twiddles);
  }
}
