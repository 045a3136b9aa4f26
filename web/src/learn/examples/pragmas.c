void transpose(int n, double B[n][n], double A[n][n]) {
#pragma omp tile sizes(16, 16)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      B[j][i] = A[i][j];
}
