// A matrix product over the tropical semiring.
// sizes: n=1000
// arguments: n, ints(n * n, 0, 9999), ints(n * n, 0, 9999), ints(n * n, 0, 99999)
void kernel(int n, const int *A, const int *B, int *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        int through = A[i * n + k] + B[k * n + j];
        C[i * n + j] = through < C[i * n + j] ? through : C[i * n + j];
      }
}
