// Doolittle's LU factorization without pivoting, row by row and in place.
// sizes: n=2000
// arguments: n, dominant(n)
void kernel(int n, double M[restrict n][n]) {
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
