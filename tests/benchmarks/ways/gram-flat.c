// A Gram matrix, on flat arrays.
// sizes: m=1000 n=600
// arguments: m, n, doubles(m * n), doubles(n * n)
void kernel(int m, int n, double *X, double *G) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int l = 0; l < m; l++)
        G[i * n + j] += X[l * n + i] * X[l * n + j];
}
