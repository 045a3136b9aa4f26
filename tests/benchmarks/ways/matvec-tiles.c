// A matrix times a vector, tiled by hand.
// sizes: m=2500 n=2500
// arguments: m, n, floats(m * n), floats(n), floats(m)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int m, int n, float A[m][n], float x[n], float y[m]) {
  for (int ii = 0; ii < m; ii += 64)
    for (int jj = 0; jj < n; jj += 64)
      for (int i = ii; i < MIN(ii + 64, m); i++)
        for (int j = jj; j < MIN(jj + 64, n); j++)
          y[i] += A[i][j] * x[j];
}
