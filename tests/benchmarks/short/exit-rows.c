// Short searches, one for each row.
// sizes: rows=100 n=64
// arguments: rows, n, ints(rows * n, 0, 40), zeros(rows)
void kernel(int rows, int n, const int a[rows][n], int *first_zero) {
  for (int r = 0; r < rows; r++) {
    int j = 0;
    while (j < n && a[r][j] != 0) j++;
    first_zero[r] = j;
  }
}
