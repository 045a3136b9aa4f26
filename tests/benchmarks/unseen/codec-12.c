// Edge detection: Sobel gradients, then suppression of non-maxima and two thresholds.
// sizes: width=512 height=384
// arguments: bytes(width * height, 256), width, height, shorts(width * height, 0, 0), shorts(width * height, 0, 0), shorts(width * height, 0, 0), bytes(width * height, 1), 600, 900
#include <stdint.h>
#include <stdlib.h>

#define TAN_22_5 13573  // in Q15
enum { NO_EDGE = 0, WEAK_EDGE = 128, STRONG_EDGE = 255 };

void kernel(const uint8_t *gray, int width, int height, int16_t *dx, int16_t *dy, uint16_t *magnitude, uint8_t *edges,
            int weak, int strong) {
  for (int y = 1; y < height - 1; y++) {
    const uint8_t *above = gray + (y - 1) * width, *row = above + width, *below = row + width;
    for (int x = 1; x < width - 1; x++) {
      int gx = above[x + 1] - above[x - 1] + 2 * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];
      int gy = below[x - 1] - above[x - 1] + 2 * (below[x] - above[x]) + below[x + 1] - above[x + 1];
      dx[y * width + x] = (int16_t)gx;
      dy[y * width + x] = (int16_t)gy;
      magnitude[y * width + x] = (uint16_t)(abs(gx) + abs(gy));
    }
  }
  for (int y = 1; y < height - 1; y++) {
    for (int x = 1; x < width - 1; x++) {
      int i = y * width + x, m = magnitude[i];
      uint8_t label = NO_EDGE;
      if (m > weak) {
        int ax = abs(dx[i]), ay = abs(dy[i]) << 15, step;
        if (ay < ax * TAN_22_5) step = 1;
        else if (ay > ax * TAN_22_5 + (ax << 16)) step = width;
        else step = (dx[i] ^ dy[i]) < 0 ? width - 1 : width + 1;
        if (m > magnitude[i - step] && m >= magnitude[i + step]) label = m > strong ? STRONG_EDGE : WEAK_EDGE;
      }
      edges[i] = label;
    }
  }
}
