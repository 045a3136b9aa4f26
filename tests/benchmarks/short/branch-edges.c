// Tests for the first and the last iteration.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
void kernel(int n, const float *f, float *slope) {
  for (int i = 0; i < n; i++) {
    if (i == 0) slope[i] = f[1] - f[0];
    else if (i == n - 1) slope[i] = f[i] - f[i - 1];
    else slope[i] = 0.5f * (f[i + 1] - f[i - 1]);
  }
}
