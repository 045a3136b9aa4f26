// A tensor contraction over two indices: C[a][b] += A[a][c][d] B[d][b][c].
// sizes: n=500 m=50
// arguments: n, m, doubles(n * m * m), doubles(m * n * m), doubles(n * n)
void kernel(int n, int m, double A[n][m][m], double B[m][n][m], double C[n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < m; c++)
        for (int d = 0; d < m; d++)
          C[a][b] += A[a][c][d] * B[d][b][c];
}
