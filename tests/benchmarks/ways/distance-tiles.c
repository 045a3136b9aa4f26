// Squared distances between two sets of points, tiled by hand.
// sizes: m=1000 n=1000 d=128
// arguments: m, n, d, floats(m * d), floats(n * d), floats(m * n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int m, int n, int d, float P[m][d], float Q[n][d], float D[m][n]) {
  for (int ii = 0; ii < m; ii += 64)
    for (int jj = 0; jj < n; jj += 64)
      for (int ll = 0; ll < d; ll += 64)
        for (int i = ii; i < MIN(ii + 64, m); i++)
          for (int j = jj; j < MIN(jj + 64, n); j++)
            for (int l = ll; l < MIN(ll + 64, d); l++)
              D[i][j] += (P[i][l] - Q[j][l]) * (P[i][l] - Q[j][l]);
}
