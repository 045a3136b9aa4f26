// Reduces RGB to 16 bits a pixel with an ordered dither.
// sizes: width=300 height=16
// arguments: bytes(3 * width * height, 256), shorts(width * height, 0, 0), width, height
#include <stddef.h>
#include <stdint.h>

static const uint8_t threshold[4][4] = {{0, 4, 1, 5}, {6, 2, 7, 3}, {1, 5, 0, 4}, {7, 3, 6, 2}};

#define PACK_565(r, g, b) ((uint16_t)(((r) & 0xf8) << 8 | ((g) & 0xfc) << 3 | (b) >> 3))

static inline unsigned add_limited(unsigned v, unsigned noise) {
  v += noise;
  return v > 255 ? 255 : v;
}

void kernel(const uint8_t *rgb, uint16_t *out, size_t width, size_t height) {
  for (size_t y = 0; y < height; y++) {
    const uint8_t *noise = threshold[y & 3];
    for (size_t x = 0; x < width; x++) {
      unsigned r = add_limited(rgb[0], noise[x & 3]);
      unsigned g = add_limited(rgb[1], noise[x & 3] >> 1);
      unsigned b = add_limited(rgb[2], noise[x & 3]);
      *out++ = PACK_565(r, g, b);
      rgb += 3;
    }
  }
}
