// The largest float of each row, kept in memory.
// sizes: rows=40 n=150
// arguments: rows, n, floats(rows * n), floats(rows)
void kernel(int rows, int n, const float *restrict a, float *restrict top) {
  for (int r = 0; r < rows; r++) {
    top[r] = a[r * n];
    for (int i = 1; i < n; i++)
      if (a[r * n + i] > top[r])
        top[r] = a[r * n + i];
  }
}
