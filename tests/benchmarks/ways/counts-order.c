// A product of integer matrices, with the summing loops outermost.
// sizes: n=700
// arguments: n, ints(n * n, 0, 100), ints(n * n, 0, 100), ints(n * n, 0, 100)
void kernel(int n, int A[n][n], int B[n][n], int C[n][n]) {
  for (int l = 0; l < n; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        C[i][j] += A[i][l] * B[l][j];
}
