// Softened gravitational accelerations, summed over all pairs.
// sizes: n=8000
// arguments: n, doubles(3 * n), doubles(n), doubles(3 * n)
#include <math.h>

void kernel(int n, double position[n][3], double mass[n], double acceleration[n][3]) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      double dx = position[j][0] - position[i][0];
      double dy = position[j][1] - position[i][1];
      double dz = position[j][2] - position[i][2];
      double squared = dx * dx + dy * dy + dz * dz + 1e-4;
      double pull = mass[j] / (squared * sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[i][0] = ax;
    acceleration[i][1] = ay;
    acceleration[i][2] = az;
  }
}
