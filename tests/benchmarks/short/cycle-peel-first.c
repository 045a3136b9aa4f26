// Only the first iteration changes what the others read.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
void kernel(int n, float *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = a[0] + b[i];
}
