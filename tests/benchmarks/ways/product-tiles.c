// A matrix product, tiled by hand.
// sizes: n=700
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int ii = 0; ii < n; ii += 64)
    for (int jj = 0; jj < n; jj += 64)
      for (int ll = 0; ll < n; ll += 64)
        for (int i = ii; i < MIN(ii + 64, n); i++)
          for (int j = jj; j < MIN(jj + 64, n); j++)
            for (int l = ll; l < MIN(ll + 64, n); l++)
              C[i][j] += A[i][l] * B[l][j];
}
