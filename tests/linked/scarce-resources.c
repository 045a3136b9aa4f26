// flags: --threads
void product(int n, double C[restrict n][n], double A[restrict n][n], double B[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
}

void mix_rows(int n, int m, double A[restrict n][m], double *restrict sum) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) sum[j] = A[i][j] + A[i][m - 1 - j];
    for (int j = 0; j < m; j++) A[i][j] = sum[j] * sum[m - 1 - j];
  }
}

void add_one(int n, int m, int **a, int **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = b[i][j] + 1;
}
