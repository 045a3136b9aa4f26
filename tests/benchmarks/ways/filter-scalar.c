// A filter of many taps, with a scalar accumulator.
// sizes: n=400000 k=48
// arguments: n, k, floats((n + k)), floats(k), floats(n)
void kernel(int n, int k, float x[n + k], float h[k], float y[n]) {
  for (int i = 0; i < n; i++) {
    float sum = y[i];
    for (int s = 0; s < k; s++)
      sum += h[s] * x[i + s];
    y[i] = sum;
  }
}
