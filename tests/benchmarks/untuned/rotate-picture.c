// Turns a picture of 32-bit pixels by a quarter.
// sizes: h=1500 w=2000
// arguments: h, w, ints(h * w, 0, 1 << 24), zeros(h * w)
#include <stdint.h>

void kernel(int h, int w, const uint32_t *from, uint32_t *to) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) to[x * h + (h - 1 - y)] = from[y * w + x];
}
