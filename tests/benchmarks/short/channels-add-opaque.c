// Expands RGB to RGBA.
// sizes: n=3000
// arguments: bytes(3 * n, 256), bytes(4 * n, 0), n
#include <stdint.h>

void kernel(const uint8_t *restrict from, uint8_t *restrict to, unsigned n) {
  for (; n > 0; n--, from += 3, to += 4) {
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
    to[3] = 255;
  }
}
