// Pearson's correlation matrix of n observations of m variables.
// sizes: n=1400 m=1200
// arguments: n, m, doubles(n * m), doubles(m), doubles(m), doubles(m * m)
#include <math.h>

void kernel(int n, int m, double X[restrict n][m], double mu[restrict m], double sigma[restrict m],
            double R[restrict m][m]) {
  double count = n;
  for (int v = 0; v < m; v++) {
    mu[v] = 0;
    for (int o = 0; o < n; o++)
      mu[v] += X[o][v];
    mu[v] /= count;
  }
  for (int v = 0; v < m; v++) {
    sigma[v] = 0;
    for (int o = 0; o < n; o++)
      sigma[v] += (X[o][v] - mu[v]) * (X[o][v] - mu[v]);
    sigma[v] = sqrt(sigma[v] / count);
    // A constant variable is left unscaled.
    sigma[v] = sigma[v] < 1e-9 ? 1 : sigma[v];
  }
  for (int o = 0; o < n; o++)
    for (int v = 0; v < m; v++) {
      X[o][v] -= mu[v];
      X[o][v] /= sqrt(count) * sigma[v];
    }
  for (int v = 0; v < m; v++) {
    R[v][v] = 1;
    for (int w = v + 1; w < m; w++) {
      R[v][w] = 0;
      for (int o = 0; o < n; o++)
        R[v][w] += X[o][v] * X[o][w];
      R[w][v] = R[v][w];
    }
  }
}
