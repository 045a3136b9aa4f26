// Thins edges: keeps the pixels whose gradient is a maximum along its own direction, as weak or strong.
// sizes: width=640 height=400
// arguments: shorts(width * height, -200, 200), shorts(width * height, -200, 200), width, height, 200, 300, zeros(width * height), bytes(width * height, 0)
#include <stdint.h>
#include <stdlib.h>

#define TAN_22_5 13573

enum { NONE, WEAK, STRONG };

void kernel(const int16_t *gx, const int16_t *gy, int width, int height, int low, int high, int *magnitude,
            uint8_t *edges) {
  for (int i = 0; i < width * height; i++) magnitude[i] = abs(gx[i]) + abs(gy[i]);
  for (int y = 1; y < height - 1; y++) {
    const int *row = magnitude + y * width, *above = row - width, *below = row + width;
    for (int x = 1; x < width - 1; x++) {
      int i = y * width + x, m = row[x], peak = 0;
      if (m > low) {
        int across = abs(gx[i]), down = abs(gy[i]) << 15;
        if (down < across * TAN_22_5) peak = m > row[x - 1] && m >= row[x + 1];
        else if (down > across * TAN_22_5 + (across << 16)) peak = m > above[x] && m >= below[x];
        else {
          int side = (gx[i] ^ gy[i]) < 0 ? -1 : 1;
          peak = m > above[x - side] && m > below[x + side];
        }
      }
      edges[i] = !peak ? NONE : m > high ? STRONG : WEAK;
    }
  }
}
