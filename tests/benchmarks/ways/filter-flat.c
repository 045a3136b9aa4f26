// A filter of many taps, on flat arrays.
// sizes: n=400000 k=48
// arguments: n, k, floats((n + k)), floats(k), floats(n)
void kernel(int n, int k, float *x, float *h, float *y) {
  for (int i = 0; i < n; i++)
    for (int s = 0; s < k; s++)
      y[i] += h[s] * x[i + s];
}
