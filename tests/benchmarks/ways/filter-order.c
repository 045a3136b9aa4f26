// A filter of many taps, with the summing loops outermost.
// sizes: n=400000 k=48
// arguments: n, k, floats((n + k)), floats(k), floats(n)
void kernel(int n, int k, float x[n + k], float h[k], float y[n]) {
  for (int s = 0; s < k; s++)
    for (int i = 0; i < n; i++)
      y[i] += h[s] * x[i + s];
}
