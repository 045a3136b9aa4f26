// Forces in a plane, with each pair of bodies visited once.
// sizes: n=6000
// arguments: n, doubles(n), doubles(n), doubles(n), doubles(n)
#include <math.h>

void kernel(int n, const double *x, const double *y, double *fx, double *fy) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = x[j] - x[i], dy = y[j] - y[i];
      double square = dx * dx + dy * dy + 0.01;
      double pull = 1 / (square * sqrt(square));
      fx[i] += dx * pull;
      fy[i] += dy * pull;
      fx[j] -= dx * pull;
      fy[j] -= dy * pull;
    }
}
