// A matrix and its transpose times a vector each: u += A x and v += A^T y.
// sizes: n=2000
// arguments: n, doubles(n * n), doubles(n), doubles(n), doubles(n), doubles(n)
void kernel(int n, double A[restrict n][n], double x[restrict n], double y[restrict n],
            double u[restrict n], double v[restrict n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i] += A[i][j] * x[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      v[i] += A[j][i] * y[j];
}
