// A dense layer on a batch, on flat arrays.
// sizes: b=256 m=768 n=1024
// arguments: b, m, n, floats(b * n), floats(m * n), floats(b * m)
void kernel(int b, int m, int n, float *X, float *W, float *Y) {
  for (int i = 0; i < b; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < n; l++)
        Y[i * m + j] += X[i * n + l] * W[j * n + l];
}
