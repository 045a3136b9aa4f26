// B = alpha L^T B in place, for a lower triangular L with a unit diagonal.
// sizes: m=1000 n=1200
// arguments: m, n, 1.5, doubles(m * m), doubles(m * n)
void kernel(int m, int n, double alpha, double L[restrict m][m], double B[restrict m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++)
        B[i][j] += L[k][i] * B[k][j];
      B[i][j] *= alpha;
    }
}
