// The naive product of `float` matrices.
// sizes: n=4096
// arguments: n, floats(n * n), floats(n * n), floats(n * n)
void kernel(int n, float C[restrict n][n], float A[restrict n][n], float B[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) C[i][j] += A[i][k] * B[k][j];
}
