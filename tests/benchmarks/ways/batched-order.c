// Many matrix products, with the summing loops outermost.
// sizes: b=24 n=200
// arguments: b, n, floats(b * n * n), floats(b * n * n), floats(b * n * n)
void kernel(int b, int n, float A[b][n][n], float B[b][n][n], float C[b][n][n]) {
  for (int l = 0; l < n; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        for (int t = 0; t < b; t++)
          C[t][i][j] += A[t][i][l] * B[t][l][j];
}
