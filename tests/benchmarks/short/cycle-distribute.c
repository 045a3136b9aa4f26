// A recurrence beside work that does not depend on it.
// sizes: n=1500
// arguments: n, ints(n, 0, 9), zeros(n), floats_in(n, 1, 2), floats(n)
#include <math.h>

void kernel(int n, const int *restrict size, int *restrict start, const float *restrict mass, float *restrict radius) {
  for (int i = 1; i < n; i++) {
    start[i] = start[i - 1] + size[i - 1];
    radius[i] = sqrtf(mass[i]) / (size[i] + 1);
  }
}
