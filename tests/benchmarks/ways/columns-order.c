// The sums of squares of columns, with the summing loops outermost.
// sizes: m=2000 n=2000
// arguments: m, n, doubles(m * n), doubles(n)
void kernel(int m, int n, double A[m][n], double s[n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      s[j] += A[i][j] * A[i][j];
}
