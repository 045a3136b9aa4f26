// The sample covariance matrix of n observations of m variables.
// sizes: n=1400 m=1200
// arguments: n, m, doubles(n * m), doubles(m), doubles(m * m)
void kernel(int n, int m, double X[restrict n][m], double mu[restrict m], double S[restrict m][m]) {
  double count = n;
  for (int v = 0; v < m; v++) {
    mu[v] = 0;
    for (int o = 0; o < n; o++)
      mu[v] += X[o][v];
    mu[v] /= count;
  }
  for (int o = 0; o < n; o++)
    for (int v = 0; v < m; v++)
      X[o][v] -= mu[v];
  for (int v = 0; v < m; v++)
    for (int w = v; w < m; w++) {
      S[v][w] = 0;
      for (int o = 0; o < n; o++)
        S[v][w] += X[o][v] * X[o][w];
      S[v][w] /= count - 1;
      S[w][v] = S[v][w];
    }
}
