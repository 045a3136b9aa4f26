// A Gram matrix, with a scalar accumulator.
// sizes: m=1000 n=600
// arguments: m, n, doubles(m * n), doubles(n * n)
void kernel(int m, int n, double X[m][n], double G[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = G[i][j];
      for (int l = 0; l < m; l++)
        sum += X[l][i] * X[l][j];
      G[i][j] = sum;
    }
}
