// Products of complex numbers in structs.
// sizes: n=1000
// arguments: n, floats(2 * n), floats(2 * n), floats(2 * n)
typedef struct { float re, im; } complex_t;

static inline complex_t times(complex_t a, complex_t b) {
  return (complex_t){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

void kernel(int n, const complex_t *a, const complex_t *b, complex_t *out) {
  for (int i = 0; i < n; i++)
    out[i] = times(a[i], b[i]);
}
