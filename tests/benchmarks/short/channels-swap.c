// Turns BGRA into RGBA in place.
// sizes: n=3000
// arguments: n, bytes(4 * n, 256)
#include <stdint.h>

struct pixel { uint8_t r, g, b, a; };

void kernel(int n, struct pixel *pixels) {
  for (int i = 0; i < n; i++) {
    uint8_t red = pixels[i].b;
    pixels[i].b = pixels[i].r;
    pixels[i].r = red;
  }
}
