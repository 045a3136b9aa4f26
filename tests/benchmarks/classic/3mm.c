// Three matrix products: R = (A B) (C D).
// sizes: m=800 n=900 p=1000 q=1100 r=1200
// arguments: m, n, p, q, r, doubles(m * p), doubles(p * n), doubles(n * r), doubles(r * q), doubles(m * n), doubles(n * q), doubles(m * q)
void kernel(int m, int n, int p, int q, int r, double A[restrict m][p], double B[restrict p][n],
            double C[restrict n][r], double D[restrict r][q], double AB[restrict m][n],
            double CD[restrict n][q], double R[restrict m][q]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < p; k++)
        AB[i][j] += A[i][k] * B[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < q; j++) {
      CD[i][j] = 0;
      for (int k = 0; k < r; k++)
        CD[i][j] += C[i][k] * D[k][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < q; j++) {
      R[i][j] = 0;
      for (int k = 0; k < n; k++)
        R[i][j] += AB[i][k] * CD[k][j];
    }
}
