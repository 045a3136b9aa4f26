void transpose(int n, int m, double *B, const double *A) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      B[j * n + i] = A[i * m + j];
}
