// A Gram matrix, with a function for the sum.
// sizes: m=1000 n=600
// arguments: m, n, doubles(m * n), doubles(n * n)
static double summed(int m, int n, double X[m][n], int i, int j, double sum) {
  for (int l = 0; l < m; l++)
    sum += X[l][i] * X[l][j];
  return sum;
}

void kernel(int m, int n, double X[m][n], double G[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      G[i][j] = summed(m, n, X, i, j, G[i][j]);
}
