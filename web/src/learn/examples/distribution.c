void mixed(int n, double A[n], double B[n], double C[n]) {
  for (int i = 1; i < n; i++) {
    A[i] = A[i - 1] + 1;
    B[i] = B[i] / C[i] / C[i];
  }
}
