// Flags that no iteration changes.
// sizes: n=2000
// arguments: n, floats(n), floats(n), floats(n), 1, 0
void kernel(int n, const float *x, const float *bias, float *y, int has_bias, int accumulates) {
  for (int i = 0; i < n; i++) {
    float v = 2 * x[i];
    if (has_bias) v += bias[i];
    if (accumulates) y[i] += v;
    else y[i] = v;
  }
}
