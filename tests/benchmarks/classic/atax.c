// The normal operator of least squares: y = A^T (A x).
// sizes: m=1900 n=2100
// arguments: m, n, doubles(m * n), doubles(n), doubles(n), doubles(m)
void kernel(int m, int n, double A[restrict m][n], double x[restrict n], double y[restrict n],
            double Ax[restrict m]) {
  for (int j = 0; j < n; j++)
    y[j] = 0;
  for (int i = 0; i < m; i++) {
    Ax[i] = 0;
    for (int j = 0; j < n; j++)
      Ax[i] += A[i][j] * x[j];
    for (int j = 0; j < n; j++)
      y[j] += A[i][j] * Ax[i];
  }
}
