// Many matrix products, on flat arrays.
// sizes: b=24 n=200
// arguments: b, n, floats(b * n * n), floats(b * n * n), floats(b * n * n)
void kernel(int b, int n, float *A, float *B, float *C) {
  for (int t = 0; t < b; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int l = 0; l < n; l++)
          C[(t * n + i) * n + j] += A[(t * n + i) * n + l] * B[(t * n + l) * n + j];
}
