void prefix_sums(int n, double A[n]) {
  for (int i = 1; i < n; i++)
    A[i] += A[i - 1];
}
