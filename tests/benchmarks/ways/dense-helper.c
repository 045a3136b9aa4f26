// A dense layer on a batch, with a function for the sum.
// sizes: b=256 m=768 n=1024
// arguments: b, m, n, floats(b * n), floats(m * n), floats(b * m)
static float summed(int b, int m, int n, float X[b][n], float W[m][n], int i, int j, float sum) {
  for (int l = 0; l < n; l++)
    sum += X[i][l] * W[j][l];
  return sum;
}

void kernel(int b, int m, int n, float X[b][n], float W[m][n], float Y[b][m]) {
  for (int i = 0; i < b; i++)
    for (int j = 0; j < m; j++)
      Y[i][j] = summed(b, m, n, X, W, i, j, Y[i][j]);
}
