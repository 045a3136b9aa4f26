// flags: --skip-functions main
// `round` and `copysign` at halves, just below them, at both zeros, and where no fraction is left.
#include <math.h>
#include <stdio.h>

void whole(int n, double *x, double *y, float *small) {
  for (int i = 0; i < n; i++) y[i] = round(x[i]);
  for (int i = 0; i < n; i++) small[i] = copysignf(roundf(small[i]), -x[i]);
}

int main(void) {
  double x[24] = {0,    0.49999999999999994, 0.5, 1.5, 2.5, 0.49999997f, 8388607.5, 8388609,
                  4503599627370495.5, 4503599627370497, 1e30, INFINITY};
  double y[24];
  float small[24];
  for (int i = 0; i < 12; i++) x[12 + i] = -x[i];
  for (int i = 0; i < 24; i++) small[i] = x[i];
  whole(24, x, y, small);
  for (int i = 0; i < 24; i++) printf("%.17g %.9g\n", y[i], small[i]);
}
