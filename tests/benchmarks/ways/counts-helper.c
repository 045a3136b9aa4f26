// A product of integer matrices, with a function for the sum.
// sizes: n=700
// arguments: n, ints(n * n, 0, 100), ints(n * n, 0, 100), ints(n * n, 0, 100)
static int summed(int n, int A[n][n], int B[n][n], int i, int j, int sum) {
  for (int l = 0; l < n; l++)
    sum += A[i][l] * B[l][j];
  return sum;
}

void kernel(int n, int A[n][n], int B[n][n], int C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      C[i][j] = summed(n, A, B, i, j, C[i][j]);
}
