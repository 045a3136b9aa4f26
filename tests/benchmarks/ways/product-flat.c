// A matrix product, on flat arrays.
// sizes: n=700
// arguments: n, doubles(n * n), doubles(n * n), doubles(n * n)
void kernel(int n, double *A, double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int l = 0; l < n; l++)
        C[i * n + j] += A[i * n + l] * B[l * n + j];
}
