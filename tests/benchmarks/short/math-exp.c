// The logistic function.
// sizes: n=2000
// arguments: n, floats_in(n, -6, 6), floats(n)
#include <math.h>

void kernel(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = 1 / (1 + expf(-x[i]));
}
