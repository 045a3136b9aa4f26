// Many matrix products, tiled by hand.
// sizes: b=24 n=200
// arguments: b, n, floats(b * n * n), floats(b * n * n), floats(b * n * n)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int b, int n, float A[b][n][n], float B[b][n][n], float C[b][n][n]) {
  for (int tt = 0; tt < b; tt += 64)
    for (int ii = 0; ii < n; ii += 64)
      for (int jj = 0; jj < n; jj += 64)
        for (int ll = 0; ll < n; ll += 64)
          for (int t = tt; t < MIN(tt + 64, b); t++)
            for (int i = ii; i < MIN(ii + 64, n); i++)
              for (int j = jj; j < MIN(jj + 64, n); j++)
                for (int l = ll; l < MIN(ll + 64, n); l++)
                  C[t][i][j] += A[t][i][l] * B[t][l][j];
}
