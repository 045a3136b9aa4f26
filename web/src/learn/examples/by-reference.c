void total(int n, const int *A, int *sum) {
  for (int i = 0; i < n; i++)
    *sum += A[i];
}
