// A matrix product, with a scalar accumulator.
// sizes: n=700
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = C[i][j];
      for (int l = 0; l < n; l++)
        sum += A[i][l] * B[l][j];
      C[i][j] = sum;
    }
}
