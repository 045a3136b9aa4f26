static void scale_row(const int *begin, const int *end,
                      double *row, double factor) {
  for (int j = *begin; j < *end; j++)
    row[j] *= factor;
}

void scale(int n, double A[n][n], double f[n]) {
  int begin = 0, end = n;
  for (int i = 0; i < n; i++)
    scale_row(&begin, &end, A[i], f[i]);
}
