// General matrix product: C = alpha A B + beta C.
// sizes: m=1000 n=1100 p=1200
// arguments: m, n, p, 1.5, 1.2, doubles(m * n), doubles(m * p), doubles(p * n)
void kernel(int m, int n, int p, double alpha, double beta, double C[restrict m][n],
            double A[restrict m][p], double B[restrict p][n]) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      C[i][j] *= beta;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}
