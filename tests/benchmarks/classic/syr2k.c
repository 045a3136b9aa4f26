// Symmetric rank-2k update of a lower triangle: C = alpha (A B^T + B A^T) + beta C.
// sizes: n=1200 m=1000
// arguments: n, m, 1.5, 1.2, doubles(n * n), doubles(n * m), doubles(n * m)
void kernel(int n, int m, double alpha, double beta, double C[restrict n][n],
            double A[restrict n][m], double B[restrict n][m]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++)
        C[i][j] += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
  }
}
