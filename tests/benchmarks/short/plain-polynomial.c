// A polynomial by Horner's rule.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
void kernel(unsigned n, const float *x, float *y) {
  for (unsigned i = 0; i < n; i++)
    y[i] = (((0.04f * x[i] + 0.17f) * x[i] + 0.5f) * x[i] + 1) * x[i] + 1;
}
