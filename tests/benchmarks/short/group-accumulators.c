// A dot product with four sums, which are the lanes.
// sizes: n=2000
// arguments: n, doubles(n), doubles(n), doubles(1)
#include <stddef.h>

void kernel(size_t n, const double *x, const double *y, double *result) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (size_t i = 0; i + 4 <= n; i += 4) {
    s0 += x[i] * y[i];
    s1 += x[i + 1] * y[i + 1];
    s2 += x[i + 2] * y[i + 2];
    s3 += x[i + 3] * y[i + 3];
  }
  *result = (s0 + s1) + (s2 + s3);
}
