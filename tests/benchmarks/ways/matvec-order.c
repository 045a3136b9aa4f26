// A matrix times a vector, with the summing loops outermost.
// sizes: m=2500 n=2500
// arguments: m, n, floats(m * n), floats(n), floats(m)
void kernel(int m, int n, float A[m][n], float x[n], float y[m]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      y[i] += A[i][j] * x[j];
}
