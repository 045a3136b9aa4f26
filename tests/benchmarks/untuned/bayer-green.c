// Fills in the green of a colour filter array along the smoother direction.
// sizes: h=1200 w=1600
// arguments: h, w, shorts(h * w, 0, 4096), shorts(h * w, 0, 1)
#include <stdint.h>
#include <stdlib.h>

void kernel(int h, int w, const uint16_t *raw, uint16_t *green) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      const uint16_t *p = raw + y * w + x;
      int across = abs(p[-1] - p[1]), down = abs(p[-w] - p[w]);
      int guess = across < down ? (p[-1] + p[1]) / 2 : (p[-w] + p[w]) / 2;
      green[y * w + x] = (x + y) & 1 ? p[0] : guess;
    }
}
