// Adds a complex multiple, on interleaved doubles.
// sizes: n=800
// arguments: n, 0.6, 0.8, doubles(2 * n), doubles(2 * n)
void kernel(long n, double re, double im, const double *restrict x, double *restrict y) {
  for (long i = 0; i < 2 * n; i += 2) {
    y[i] += re * x[i] - im * x[i + 1];
    y[i + 1] += re * x[i + 1] + im * x[i];
  }
}
