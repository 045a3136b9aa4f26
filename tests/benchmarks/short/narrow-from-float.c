// Converts floats to bytes, with a clamp.
// sizes: n=4000
// arguments: n, floats_in(n, -0.2, 1.2), bytes(n, 0)
#include <stdint.h>

void kernel(int n, const float *in, uint8_t *out) {
  for (int i = 0; i < n; i++) {
    int level = (int)(in[i] * 255.0f);
    out[i] = level < 0 ? 0 : level > 255 ? 255 : level;
  }
}
