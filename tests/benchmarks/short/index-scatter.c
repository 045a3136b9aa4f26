// Stores results in a permuted order.
// sizes: n=2000
// arguments: n, permutation(n), floats(n), floats(n), floats(n)
#include <math.h>

void kernel(int n, const int *order, const float *a, const float *b, float *restrict out) {
  for (int i = 0; i < n; i++)
    out[order[i]] = sqrtf(a[i] * a[i] + b[i] * b[i]);
}
