void add(int n, double A[n][n], double B[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      A[i][j] += B[i][j];
}
