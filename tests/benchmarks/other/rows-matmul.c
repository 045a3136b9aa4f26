// `matmul` on tables of row pointers.
// sizes: n=1200
// arguments: n, shuffled_rows(doubles(n * n), n), shuffled_rows(doubles(n * n), n), shuffled_rows(doubles(n * n), n)
void kernel(int n, double **A, double **B, double **C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
}
