// A product of integer matrices, on flat arrays.
// sizes: n=700
// arguments: n, ints(n * n, 0, 100), ints(n * n, 0, 100), ints(n * n, 0, 100)
void kernel(int n, int *A, int *B, int *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int l = 0; l < n; l++)
        C[i * n + j] += A[i * n + l] * B[l * n + j];
}
