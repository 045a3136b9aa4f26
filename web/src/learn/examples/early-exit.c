void checkerboard(int n, double A[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j > i)
        break;
      if ((i + j) % 2 == 1)
        continue;
      A[i][j] = 0;
    }
}
