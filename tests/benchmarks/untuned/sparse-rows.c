// A sparse matrix in compressed rows, times a vector.
// sizes: n=100000
// arguments: n, ints(n + 1, 0, 16), ints(16 * n, 0, n), doubles(16 * n), doubles(n), doubles(n)
void kernel(int n, int *start, const int *column, const double *value, const double *x, double *y) {
  start[0] = 0;
  for (int i = 0; i < n; i++) start[i + 1] += start[i];
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}
