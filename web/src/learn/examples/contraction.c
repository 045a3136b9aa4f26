void contract(int n, float C[n][n],
              float A[n][n][n], float B[n][n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < n; l++)
          C[i][j] += A[i][k][l] * B[l][k][j];
}
