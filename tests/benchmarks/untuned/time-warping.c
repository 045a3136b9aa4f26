// The distance of two series under dynamic time warping, in two rows that take turns.
// sizes: m=2000 n=2000
// arguments: m, n, floats(m), floats(n), floats(n + 1), floats(n + 1)
#include <math.h>

void kernel(int m, int n, const float *a, const float *b, float *previous, float *current) {
  for (int i = 0; i < m; i++) {
    current[0] = 1e9f;
    for (int j = 1; j <= n; j++) {
      float best = previous[j - 1] < previous[j] ? previous[j - 1] : previous[j];
      if (current[j - 1] < best) best = current[j - 1];
      current[j] = fabsf(a[i] - b[j - 1]) + best;
    }
    float *old = previous;
    previous = current;
    current = old;
  }
}
