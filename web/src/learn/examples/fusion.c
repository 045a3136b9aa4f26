void pipeline(int n, double *A, double *B, double *C) {
  for (int i = 0; i < n; i++)
    B[i] = 2 * A[i];
  for (int j = 0; j < n; j++)
    C[j] = B[j] + A[j];
}
