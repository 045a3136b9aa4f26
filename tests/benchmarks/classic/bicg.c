// The two products of a biconjugate gradient step: u = A x and v = A^T y.
// sizes: m=2100 n=1900
// arguments: m, n, doubles(m * n), doubles(n), doubles(m), doubles(m), doubles(n)
void kernel(int m, int n, double A[restrict m][n], double x[restrict n], double y[restrict m],
            double u[restrict m], double v[restrict n]) {
  for (int j = 0; j < n; j++)
    v[j] = 0;
  for (int i = 0; i < m; i++) {
    u[i] = 0;
    for (int j = 0; j < n; j++) {
      v[j] += y[i] * A[i][j];
      u[i] += A[i][j] * x[j];
    }
  }
}
