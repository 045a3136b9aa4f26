void outer(int n, double A[n][n], double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    double twice = 2 * x[i];
    for (int j = 0; j < n; j++)
      A[j][i] = twice * y[j];
  }
}
