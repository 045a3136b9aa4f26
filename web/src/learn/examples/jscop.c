void scale(int n, double A[100][100]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[j][i] *= 2;
}
