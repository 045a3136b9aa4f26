// Reads ahead in the array that it writes.
// sizes: n=3000
// arguments: n, 3, floats(n + 3), floats(n)
void kernel(int n, int offset, float *a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = a[i + offset] + b[i];
}
