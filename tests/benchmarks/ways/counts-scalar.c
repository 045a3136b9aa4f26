// A product of integer matrices, with a scalar accumulator.
// sizes: n=700
// arguments: n, ints(n * n, 0, 100), ints(n * n, 0, 100), ints(n * n, 0, 100)
void kernel(int n, int A[n][n], int B[n][n], int C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = C[i][j];
      for (int l = 0; l < n; l++)
        sum += A[i][l] * B[l][j];
      C[i][j] = sum;
    }
}
