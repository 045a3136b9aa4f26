// A matrix times a vector, on flat arrays.
// sizes: m=2500 n=2500
// arguments: m, n, floats(m * n), floats(n), floats(m)
void kernel(int m, int n, float *A, float *x, float *y) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i] += A[i * n + j] * x[j];
}
