// Many matrix products, with a function for the sum.
// sizes: b=24 n=200
// arguments: b, n, floats(b * n * n), floats(b * n * n), floats(b * n * n)
static float summed(int b, int n, float A[b][n][n], float B[b][n][n], int t, int i, int j, float sum) {
  for (int l = 0; l < n; l++)
    sum += A[t][i][l] * B[t][l][j];
  return sum;
}

void kernel(int b, int n, float A[b][n][n], float B[b][n][n], float C[b][n][n]) {
  for (int t = 0; t < b; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        C[t][i][j] = summed(b, n, A, B, t, i, j, C[t][i][j]);
}
