// A rank-two update and two products: A += a b^T + c d^T, x += beta A^T y + z, w += alpha A x.
// sizes: n=2000
// arguments: n, 1.5, 1.2, doubles(n * n), doubles(n), doubles(n), doubles(n), doubles(n), doubles(n), doubles(n), doubles(n), doubles(n)
void kernel(int n, double alpha, double beta, double A[restrict n][n], double a[restrict n],
            double b[restrict n], double c[restrict n], double d[restrict n], double w[restrict n],
            double x[restrict n], double y[restrict n], double z[restrict n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i][j] = A[i][j] + a[i] * b[j] + c[i] * d[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i] += beta * A[j][i] * y[j];
  for (int i = 0; i < n; i++)
    x[i] += z[i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      w[i] += alpha * A[i][j] * x[j];
}
