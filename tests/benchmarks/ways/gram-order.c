// A Gram matrix, with the summing loops outermost.
// sizes: m=1000 n=600
// arguments: m, n, doubles(m * n), doubles(n * n)
void kernel(int m, int n, double X[m][n], double G[n][n]) {
  for (int l = 0; l < m; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        G[i][j] += X[l][i] * X[l][j];
}
