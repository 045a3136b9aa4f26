// A dense layer on a batch, tiled by hand.
// sizes: b=256 m=768 n=1024
// arguments: b, m, n, floats(b * n), floats(m * n), floats(b * m)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int b, int m, int n, float X[b][n], float W[m][n], float Y[b][m]) {
  for (int ii = 0; ii < b; ii += 64)
    for (int jj = 0; jj < m; jj += 64)
      for (int ll = 0; ll < n; ll += 64)
        for (int i = ii; i < MIN(ii + 64, b); i++)
          for (int j = jj; j < MIN(jj + 64, m); j++)
            for (int l = ll; l < MIN(ll + 64, n); l++)
              Y[i][j] += X[i][l] * W[j][l];
}
