// The butterflies of a radix-2 transform.
// sizes: n=131072
// arguments: n, doubles(2 * n), doubles_in(n, -0.7, 0.7)
typedef struct { double re, im; } complex_t;

void kernel(int n, double *samples, const double *twiddles) {
  complex_t *x = (complex_t *)samples;
  const complex_t *w = (const complex_t *)twiddles;
  for (int half = 1; 2 * half <= n; half *= 2)
    for (int start = 0; start + 2 * half <= n; start += 2 * half)
      for (int k = 0; k < half; k++) {
        complex_t a = x[start + k], b = x[start + k + half];
        double re = b.re * w[k].re - b.im * w[k].im, im = b.re * w[k].im + b.im * w[k].re;
        x[start + k].re = a.re + re;
        x[start + k].im = a.im + im;
        x[start + k + half].re = a.re - re;
        x[start + k + half].im = a.im - im;
      }
}
