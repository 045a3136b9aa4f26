// Sums whose terms run in lanes keep their order, and so their last bits.
#include <math.h>
#include <stdio.h>

double interact(int n, const double *x, double *force) {
  double energy = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double gap = x[j] - x[i], inverse = 1 / sqrt(gap * gap + 0.01);
      energy += inverse;
      force[i] += gap * inverse;
      force[j] -= gap * inverse;
    }
  return energy;
}

float series(int n) {
  float sum = 0;
  for (int i = n; i > 0; i--)
    sum += 1.0f / i;
  return sum;
}

int main(void) {
  double x[70], force[70] = {0};
  for (int i = 0; i < 70; i++)
    x[i] = i * 37 % 41 / 7.0;
  for (int n = 1; n <= 70; n += 23) {
    double energy = interact(n, x, force);
    printf("%.17g %.17g %.17g %.9g\n", energy, force[0], force[n / 2], series(n));
  }
}
