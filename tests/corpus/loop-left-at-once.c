// Loops that fold away while they are vectorized: one always leaves in its peeled iteration, and
// both sides of the other's branch give one vector.
#include <stdint.h>
#include <stdio.h>

void leaves(uint64_t n, const float *a, int *b) {
  for (uint64_t i = 5; i < n; i += 3, a += 1, b += 1)
    if (i < (uint64_t)-2) break;
}

void alike(int n, int m, int w, int k, float *e, float *last) {
  for (int r = 0; r < m; r++) {
    float v = -2.75f, *p = e + r * w;
    for (int i = n - 1; i >= 0; i--, p++) {
      *p = k > 8 ? v : v;
      v = 1;
    }
    last[r] = v;
  }
}

int main(void) {
  static float e[20 * 9], last[20];
  int b[40];
  leaves(40, e, b);
  alike(7, 20, 9, 3, e, last);
  for (int i = 0; i < 20; i++) printf("%g %g %g %g\n", e[9 * i], e[9 * i + 6], e[9 * i + 7], last[i]);
}
