// The sums of all pixels above and to the left of each pixel.
// sizes: h=1080 w=1920
// arguments: h, w, bytes(h * w, 256), zeros((h + 1) * (w + 1))
#include <stdint.h>

void kernel(int h, int w, const uint8_t *pixels, uint32_t *sums) {
  for (int y = 0; y < h; y++) {
    const uint32_t *above = sums + y * (w + 1);
    uint32_t *row = sums + (y + 1) * (w + 1), run = 0;
    for (int x = 0; x < w; x++) {
      run += pixels[y * w + x];
      row[x + 1] = above[x + 1] + run;
    }
  }
}
