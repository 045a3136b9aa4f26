void rows(int n, double A[n][n], double B[n][n]) {
  double row[n];
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += A[i][k] * B[k][j];
    }
    for (int j = 0; j < n; j++)
      A[i][j] = row[j];
  }
}
