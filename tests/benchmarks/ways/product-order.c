// A matrix product, with the summing loops outermost.
// sizes: n=700
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int l = 0; l < n; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        C[i][j] += A[i][l] * B[l][j];
}
