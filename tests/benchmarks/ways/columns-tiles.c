// The sums of squares of columns, tiled by hand.
// sizes: m=2000 n=2000
// arguments: m, n, doubles(m * n), doubles(n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int m, int n, double A[m][n], double s[n]) {
  for (int jj = 0; jj < n; jj += 64)
    for (int ii = 0; ii < m; ii += 64)
      for (int j = jj; j < MIN(jj + 64, n); j++)
        for (int i = ii; i < MIN(ii + 64, m); i++)
          s[j] += A[i][j] * A[i][j];
}
