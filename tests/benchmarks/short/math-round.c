// Rounding, signs and clamps from the library.
// sizes: n=3000
// arguments: n, floats_in(n, -40, 40), floats(n)
#include <math.h>

void kernel(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = copysignf(fminf(floorf(fabsf(x[i]) + 0.5f), 31), x[i]);
}
