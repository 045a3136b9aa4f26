// The matrix product as textbooks print it.
// sizes: n=1200
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
}
