// Adds to bins, of which neighbors may pick the same.
// sizes: n=4000
// arguments: n, floats(n), floats(n), floats(64)
void kernel(int n, const float *restrict x, const float *restrict weight, float *restrict bins) {
  for (int i = 0; i < n; i++)
    bins[(int)(x[i] * 63)] += weight[i] * weight[i];
}
