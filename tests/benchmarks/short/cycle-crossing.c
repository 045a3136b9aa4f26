// Reads from the other end of the array that it writes.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
void kernel(int n, float *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = 0.5f * a[n - 1 - i] + b[i];
}
