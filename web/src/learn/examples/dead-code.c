void overwrite(int n, double A[n], double B[n]) {
  for (int i = 0; i < n; i++)
    A[i] = 1;
  for (int i = 2; i < n; i++)
    A[i] = B[i];
}
