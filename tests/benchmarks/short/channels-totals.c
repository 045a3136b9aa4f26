// A sum for each of four channels.
// sizes: n=4000
// arguments: n, bytes(4 * n, 256), zeros(4)
#include <stdint.h>

void kernel(int n, const uint8_t *pixels, unsigned *totals) {
  unsigned sum[4] = {0};
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 4; c++)
      sum[c] += pixels[4 * i + c];
  for (int c = 0; c < 4; c++)
    totals[c] = sum[c];
}
