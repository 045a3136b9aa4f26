// A counter whose step is 1 at run time.
// sizes: n=4000
// arguments: n, 1, ints(n, 0, 1000), zeros(1)
void kernel(int n, int step, const int *a, int *result) {
  int sum = 0;
  for (int i = 0; i < n; i += step)
    sum += a[i] * a[i] >> 4;
  *result = sum;
}
