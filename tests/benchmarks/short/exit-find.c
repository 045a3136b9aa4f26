// The first place of an int.
// sizes: n=4000
// arguments: n, planted(ints(n, 0, 1000), n - n / 8 - 1, -5), -5, zeros(1)
static int find(const int *a, int n, int wanted) {
  for (int i = 0; i < n; i++)
    if (a[i] == wanted)
      return i;
  return -1;
}

void kernel(int n, const int *a, int wanted, int *result) { *result = find(a, n, wanted); }
