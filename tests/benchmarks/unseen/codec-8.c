// Undoes a lossless codec's color transform, which predicts red and blue with factors for each tile.
// sizes: width=1400 height=1000
// arguments: ints(width * height, -2147483648.0, 2147483647.0), width, height, 5, bytes(3 * ((width + 31) / 32) * ((height + 31) / 32), 256)
#include <stdint.h>

struct factors { int8_t green_to_red, green_to_blue, red_to_blue; };

static inline int predicted(int8_t factor, int8_t color) { return factor * color >> 5; }

static void restore(uint32_t *pixels, int count, const struct factors *f) {
  for (int i = 0; i < count; i++) {
    uint32_t argb = pixels[i];
    int8_t green = (int8_t)(argb >> 8);
    uint8_t red = (argb >> 16) + predicted(f->green_to_red, green);
    uint8_t blue = argb + predicted(f->green_to_blue, green) + predicted(f->red_to_blue, (int8_t)red);
    pixels[i] = (argb & 0xff00ff00u) | (uint32_t)red << 16 | blue;
  }
}

void kernel(uint32_t *pixels, int width, int height, int tile_bits, const struct factors *tiles) {
  int tile = 1 << tile_bits, across = (width + tile - 1) >> tile_bits;
  for (int y = 0; y < height; y++, pixels += width) {
    const struct factors *f = tiles + (y >> tile_bits) * across;
    for (int x = 0; x < width; x += tile) restore(pixels + x, width - x < tile ? width - x : tile, f++);
  }
}
