// Squared distances between two sets of points, with the summing loops outermost.
// sizes: m=1000 n=1000 d=128
// arguments: m, n, d, floats(m * d), floats(n * d), floats(m * n)
void kernel(int m, int n, int d, float P[m][d], float Q[n][d], float D[m][n]) {
  for (int l = 0; l < d; l++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++)
        D[i][j] += (P[i][l] - Q[j][l]) * (P[i][l] - Q[j][l]);
}
