// Solves M x = b by LU factorization and two substitutions, with one scalar for all sums.
// sizes: n=2000
// arguments: n, dominant(n), doubles(n), doubles(n), doubles(n)
void kernel(int n, double M[restrict n][n], double b[restrict n], double x[restrict n],
            double y[restrict n]) {
  double rest;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      rest = M[i][j];
      for (int k = 0; k < j; k++)
        rest -= M[i][k] * M[k][j];
      M[i][j] = rest / M[j][j];
    }
    for (int j = i; j < n; j++) {
      rest = M[i][j];
      for (int k = 0; k < i; k++)
        rest -= M[i][k] * M[k][j];
      M[i][j] = rest;
    }
  }
  for (int i = 0; i < n; i++) {
    rest = b[i];
    for (int j = 0; j < i; j++)
      rest -= M[i][j] * y[j];
    y[i] = rest;
  }
  for (int i = n - 1; i >= 0; i--) {
    rest = y[i];
    for (int j = i + 1; j < n; j++)
      rest -= M[i][j] * x[j];
    x[i] = rest / M[i][i];
  }
}
