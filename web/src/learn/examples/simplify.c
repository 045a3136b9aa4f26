void twice(int n, double A[n], double B[n]) {
  for (int i = 0; i < n; i++) {
    A[i] = 0;
    A[i] = B[i] + 1;
  }
}
