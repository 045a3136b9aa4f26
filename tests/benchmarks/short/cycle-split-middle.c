// The element that all iterations read changes halfway.
// sizes: n=3000
// arguments: n, ints(n, 0, 1000), ints(n, 0, 1000)
void kernel(int n, int *restrict a, const int *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = a[n / 2] ^ b[i];
}
