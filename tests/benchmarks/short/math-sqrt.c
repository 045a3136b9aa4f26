// The larger root of each quadratic that has one.
// sizes: n=1500
// arguments: n, doubles_in(n, -2, 2), doubles_in(n, -1, 1), doubles(n)
#include <math.h>

void kernel(int n, const double *p, const double *q, double *root) {
  for (int i = 0; i < n; i++) {
    double discriminant = p[i] * p[i] - q[i];
    if (discriminant >= 0)
      root[i] = sqrt(discriminant) - p[i];
  }
}
