// A single-precision matrix product on flat arrays, summed in a scalar.
// sizes: m=1000 n=1100 p=1200
// arguments: m, n, p, floats(m * p), floats(p * n), floats(m * n)
void kernel(int m, int n, int p, const float *A, const float *B, float *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += A[i * p + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}
