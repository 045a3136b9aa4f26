// C = alpha S B + beta C for a symmetric S, of which only the lower triangle is read.
// sizes: m=1000 n=1200
// arguments: m, n, 1.5, 1.2, doubles(m * n), doubles(m * m), doubles(m * n)
void kernel(int m, int n, double alpha, double beta, double C[restrict m][n],
            double S[restrict m][m], double B[restrict m][n]) {
  double below;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      below = 0;
      for (int k = 0; k < i; k++) {
        C[k][j] += alpha * B[i][j] * S[i][k];
        below += B[k][j] * S[i][k];
      }
      C[i][j] = beta * C[i][j] + alpha * B[i][j] * S[i][i] + alpha * below;
    }
}
