void mark(int n, float A[n][n], int above[n][n], float limit) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (A[i][j] > limit)
        above[i][j] = 1;
}
