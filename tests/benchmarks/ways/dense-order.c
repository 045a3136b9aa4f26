// A dense layer on a batch, with the summing loops outermost.
// sizes: b=256 m=768 n=1024
// arguments: b, m, n, floats(b * n), floats(m * n), floats(b * m)
void kernel(int b, int m, int n, float X[b][n], float W[m][n], float Y[b][m]) {
  for (int l = 0; l < n; l++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < b; i++)
        Y[i][j] += X[i][l] * W[j][l];
}
