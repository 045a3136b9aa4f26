// A matrix times a vector, with a function for the sum.
// sizes: m=2500 n=2500
// arguments: m, n, floats(m * n), floats(n), floats(m)
static float summed(int m, int n, float A[m][n], float x[n], int i, float sum) {
  for (int j = 0; j < n; j++)
    sum += A[i][j] * x[j];
  return sum;
}

void kernel(int m, int n, float A[m][n], float x[n], float y[m]) {
  for (int i = 0; i < m; i++)
    y[i] = summed(m, n, A, x, i, y[i]);
}
