// The largest difference of two arrays, by fmax.
// sizes: n=2000
// arguments: n, doubles(n), doubles(n), doubles(1)
#include <math.h>

void kernel(int n, const double *now, const double *before, double *result) {
  double error = 0;
  for (int i = 0; i < n; i++)
    error = fmax(error, fabs(now[i] - before[i]));
  *result = error;
}
