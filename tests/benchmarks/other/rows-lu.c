// `lu` on a table of row pointers.
// sizes: n=2000
// arguments: n, shuffled_rows(dominant(n), n)
void kernel(int n, double **M) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        M[i][j] -= M[i][k] * M[k][j];
      M[i][j] /= M[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        M[i][j] -= M[i][k] * M[k][j];
  }
}
