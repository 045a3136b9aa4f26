// The sums of squares of columns, with a scalar accumulator.
// sizes: m=2000 n=2000
// arguments: m, n, doubles(m * n), doubles(n)
void kernel(int m, int n, double A[m][n], double s[n]) {
  for (int j = 0; j < n; j++) {
    double sum = s[j];
    for (int i = 0; i < m; i++)
      sum += A[i][j] * A[i][j];
    s[j] = sum;
  }
}
