// Sums the values whose key is in a range.
// sizes: n=4000
// arguments: n, ints(n, 0, 1000), ints(n, -500, 500), 200, 700, zeros(1)
void kernel(int n, const int *key, const int *value, int low, int high, int *result) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    if (key[i] >= low && key[i] < high)
      sum += value[i];
  *result = sum;
}
