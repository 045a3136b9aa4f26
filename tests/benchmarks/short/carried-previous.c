// Differences from the element before, which a scalar keeps.
// sizes: n=4000
// arguments: n, shorts(n, -9999, 9999), shorts(n, 0, 0)
#include <stdint.h>

void kernel(int n, const int16_t *in, int16_t *out) {
  int16_t previous = 0;
  for (int i = 0; i < n; i++) {
    out[i] = in[i] - previous;
    previous = in[i];
  }
}
