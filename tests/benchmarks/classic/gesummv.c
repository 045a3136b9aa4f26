// A sum of two matrix-vector products: y = alpha A x + beta B x.
// sizes: n=1300
// arguments: n, 1.5, 1.2, doubles(n * n), doubles(n * n), doubles(n), doubles(n), doubles(n)
void kernel(int n, double alpha, double beta, double A[restrict n][n], double B[restrict n][n],
            double x[restrict n], double y[restrict n], double Ax[restrict n]) {
  for (int i = 0; i < n; i++) {
    Ax[i] = 0;
    y[i] = 0;
    for (int j = 0; j < n; j++) {
      Ax[i] += A[i][j] * x[j];
      y[i] += B[i][j] * x[j];
    }
    y[i] = alpha * Ax[i] + beta * y[i];
  }
}
