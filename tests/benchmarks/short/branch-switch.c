// An operation for each element.
// sizes: n=2000
// arguments: n, ints(n, 0, 5), floats(n), floats(n), floats(n)
void kernel(int n, const int *op, const float *a, const float *b, float *restrict out) {
  for (int i = 0; i < n; i++)
    switch (op[i]) {
      case 0: out[i] = a[i] + b[i]; break;
      case 1: out[i] = a[i] - b[i]; break;
      case 2: out[i] = a[i] * b[i]; break;
      case 3: out[i] = a[i]; break;
      default: out[i] = 0;
    }
}
