// A Gram matrix, tiled by hand.
// sizes: m=1000 n=600
// arguments: m, n, doubles(m * n), doubles(n * n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int m, int n, double X[m][n], double G[n][n]) {
  for (int ii = 0; ii < n; ii += 64)
    for (int jj = 0; jj < n; jj += 64)
      for (int ll = 0; ll < m; ll += 64)
        for (int i = ii; i < MIN(ii + 64, n); i++)
          for (int j = jj; j < MIN(jj + 64, n); j++)
            for (int l = ll; l < MIN(ll + 64, m); l++)
              G[i][j] += X[l][i] * X[l][j];
}
