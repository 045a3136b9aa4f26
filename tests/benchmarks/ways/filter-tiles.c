// A filter of many taps, tiled by hand.
// sizes: n=400000 k=48
// arguments: n, k, floats((n + k)), floats(k), floats(n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int n, int k, float x[n + k], float h[k], float y[n]) {
  for (int ii = 0; ii < n; ii += 64)
    for (int i = ii; i < MIN(ii + 64, n); i++)
      for (int s = 0; s < k; s++)
        y[i] += h[s] * x[i + s];
}
