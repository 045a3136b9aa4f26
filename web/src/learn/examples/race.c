void smooth(int n, double A[n]) {
#pragma omp parallel for
  for (int i = 1; i < n; i++)
    A[i] = (A[i - 1] + A[i]) / 2;
}
