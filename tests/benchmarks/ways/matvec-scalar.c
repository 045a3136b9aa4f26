// A matrix times a vector, with a scalar accumulator.
// sizes: m=2500 n=2500
// arguments: m, n, floats(m * n), floats(n), floats(m)
void kernel(int m, int n, float A[m][n], float x[n], float y[m]) {
  for (int i = 0; i < m; i++) {
    float sum = y[i];
    for (int j = 0; j < n; j++)
      sum += A[i][j] * x[j];
    y[i] = sum;
  }
}
