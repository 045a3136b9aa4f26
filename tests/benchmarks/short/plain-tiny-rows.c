// Rows that have five elements at run time.
// sizes: rows=500
// arguments: rows, 5, floats(5), floats(5 * rows), floats(5 * rows)
void kernel(int rows, int n, const float *mean, const float *in, float *out) {
  for (int r = 0; r < rows; r++)
    for (int j = 0; j < n; j++)
      out[r * n + j] = in[r * n + j] - mean[j];
}
