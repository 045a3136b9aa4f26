// Expands the indices of a picture with a palette to RGB or RGBA.
// sizes: width=1024 height=768
// arguments: bytes(width * height, 256), width, height, bytes(3 * 256, 256), bytes(256, 256), 200, 4, shuffled_rows(bytes(4 * width * height, 0), height)
#include <stdint.h>

struct color { uint8_t red, green, blue; };

void kernel(const uint8_t *indices, unsigned width, unsigned height, const struct color *palette,
            const uint8_t *opacity, int opacity_count, int channels, uint8_t **rows) {
  for (unsigned y = 0; y < height; y++) {
    uint8_t *out = rows[y];
    for (unsigned x = 0; x < width; x++) {
      int index = *indices++;
      *out++ = palette[index].red;
      *out++ = palette[index].green;
      *out++ = palette[index].blue;
      if (channels == 4) *out++ = index < opacity_count ? opacity[index] : 255;
    }
  }
}
