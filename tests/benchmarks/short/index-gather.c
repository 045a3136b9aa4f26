// Adds elements that an index array picks.
// sizes: n=2000
// arguments: n, ints(n, 0, n), floats(n), floats(n)
void kernel(int n, const int *restrict index, const float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++)
    y[i] += 0.5f * x[index[i]];
}
