// Divides where the divisor is not zero.
// sizes: n=2000
// arguments: n, ints(n, 0, 100000), ints(n, 0, 6), zeros(n)
void kernel(int n, const int *total, const int *count, int *mean) {
  for (int i = 0; i < n; i++)
    mean[i] = count[i] ? total[i] / count[i] : 0;
}
