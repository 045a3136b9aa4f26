// A filter of many taps, with a function for the sum.
// sizes: n=400000 k=48
// arguments: n, k, floats((n + k)), floats(k), floats(n)
static float summed(int n, int k, float x[n + k], float h[k], int i, float sum) {
  for (int s = 0; s < k; s++)
    sum += h[s] * x[i + s];
  return sum;
}

void kernel(int n, int k, float x[n + k], float h[k], float y[n]) {
  for (int i = 0; i < n; i++)
    y[i] = summed(n, k, x, h, i, y[i]);
}
