// Raises each number to a power of its own.
// sizes: n=1000
// arguments: n, doubles_in(n, 0.5, 1.5), ints(n, 4, 20), doubles(n)
void kernel(int n, const double *restrict base, const int *restrict exponent, double *restrict out) {
  for (int i = 0; i < n; i++) {
    double product = 1;
    for (int k = 0; k < exponent[i]; k++)
      product *= base[i];
    out[i] = product;
  }
}
