// A matrix product, with a function for the sum.
// sizes: n=700
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
static double summed(int n, double A[n][n], double B[n][n], int i, int j, double sum) {
  for (int l = 0; l < n; l++)
    sum += A[i][l] * B[l][j];
  return sum;
}

void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      C[i][j] = summed(n, A, B, i, j, C[i][j]);
}
