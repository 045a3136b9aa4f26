// Squared distances between two sets of points, with a scalar accumulator.
// sizes: m=1000 n=1000 d=128
// arguments: m, n, d, floats(m * d), floats(n * d), floats(m * n)
void kernel(int m, int n, int d, float P[m][d], float Q[n][d], float D[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = D[i][j];
      for (int l = 0; l < d; l++)
        sum += (P[i][l] - Q[j][l]) * (P[i][l] - Q[j][l]);
      D[i][j] = sum;
    }
}
