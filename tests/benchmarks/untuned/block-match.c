// Motion search: the sum of absolute differences of 16 by 16 blocks in a window.
// sizes: w=320 h=192
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 256), zeros(w * h / 256)
#include <stdint.h>
#include <stdlib.h>

static int sad16(const uint8_t *a, const uint8_t *b, int stride) {
  int sum = 0;
  for (int y = 0; y < 16; y++, a += stride, b += stride)
    for (int x = 0; x < 16; x++) sum += abs(a[x] - b[x]);
  return sum;
}

void kernel(int w, int h, const unsigned char *cur, const unsigned char *ref, int *costs) {
  for (int by = 16; by + 32 <= h; by += 16)
    for (int bx = 16; bx + 32 <= w; bx += 16) {
      int best = 1 << 30;
      for (int dy = -12; dy <= 12; dy++)
        for (int dx = -12; dx <= 12; dx++) {
          int cost = sad16(cur + by * w + bx, ref + (by + dy) * w + bx + dx, w);
          if (cost < best) best = cost;
        }
      costs[by / 16 * (w / 16) + bx / 16] = best;
    }
}
