// The sums of squares of columns, on flat arrays.
// sizes: m=2000 n=2000
// arguments: m, n, doubles(m * n), doubles(n)
void kernel(int m, int n, double *A, double *s) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      s[j] += A[i * n + j] * A[i * n + j];
}
