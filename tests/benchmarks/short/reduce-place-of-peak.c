// The place of the largest magnitude, as in a search for a pivot.
// sizes: n=3000
// arguments: n, doubles_in(n, -1, 1), longs(1, 0, 0)
#include <math.h>
#include <stddef.h>

void kernel(size_t n, const double *x, size_t *result) {
  size_t place = 0;
  double peak = 0;
  for (size_t i = 0; i < n; i++)
    if (fabs(x[i]) > peak) {
      peak = fabs(x[i]);
      place = i;
    }
  *result = place;
}
