// From polar to Cartesian coordinates.
// sizes: n=1500
// arguments: n, floats(n), floats_in(n, -3.2, 3.2), floats(n), floats(n)
#include <math.h>

void kernel(int n, const float *radius, const float *angle, float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++) {
    x[i] = radius[i] * cosf(angle[i]);
    y[i] = radius[i] * sinf(angle[i]);
  }
}
