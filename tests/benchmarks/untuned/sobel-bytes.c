// The magnitude of the gradient of an image of bytes.
// sizes: w=1920 h=1080
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 1)
#include <stdlib.h>

#define AT(dy, dx) in[(y + (dy)) * w + x + (dx)]

void kernel(int w, int h, const unsigned char *in, unsigned char *out) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      int gx = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
      int gy = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
      int sum = abs(gx) + abs(gy);
      out[y * w + x] = sum > 255 ? 255 : sum;
    }
}
