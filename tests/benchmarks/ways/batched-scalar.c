// Many matrix products, with a scalar accumulator.
// sizes: b=24 n=200
// arguments: b, n, floats(b * n * n), floats(b * n * n), floats(b * n * n)
void kernel(int b, int n, float A[b][n][n], float B[b][n][n], float C[b][n][n]) {
  for (int t = 0; t < b; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = C[t][i][j];
        for (int l = 0; l < n; l++)
          sum += A[t][i][l] * B[t][l][j];
        C[t][i][j] = sum;
      }
}
