// The sums of squares of columns, with a function for the sum.
// sizes: m=2000 n=2000
// arguments: m, n, doubles(m * n), doubles(n)
static double summed(int m, int n, double A[m][n], int j, double sum) {
  for (int i = 0; i < m; i++)
    sum += A[i][j] * A[i][j];
  return sum;
}

void kernel(int m, int n, double A[m][n], double s[n]) {
  for (int j = 0; j < n; j++)
    s[j] = summed(m, n, A, j, s[j]);
}
