// The smallest float, by comparison.
// sizes: n=4000
// arguments: n, floats_in(n, -1, 1), floats(1)
#include <math.h>

void kernel(int n, const float *a, float *result) {
  float least = INFINITY;
  for (int i = 0; i < n; i++)
    least = a[i] < least ? a[i] : least;
  *result = least;
}
