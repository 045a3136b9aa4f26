// Two chained matrix products: D = alpha A B C + beta D.
// sizes: m=800 n=900 p=1100 q=1200
// arguments: m, n, p, q, 1.5, 1.2, doubles(m * n), doubles(m * p), doubles(p * n), doubles(n * q), doubles(m * q)
void kernel(int m, int n, int p, int q, double alpha, double beta, double AB[restrict m][n],
            double A[restrict m][p], double B[restrict p][n], double C[restrict n][q],
            double D[restrict m][q]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < p; k++)
        AB[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < q; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < n; k++)
        D[i][j] += AB[i][k] * C[k][j];
    }
}
