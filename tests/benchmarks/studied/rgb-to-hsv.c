// Converts RGB pixels to hue, saturation and value, with tables of reciprocals.
// sizes: width=800 height=600
// arguments: bytes(3 * width * height, 256), bytes(3 * width * height, 0), 3 * width, width, height, 180
#include <stdint.h>

#define SHIFT 12
#define HALF (1 << (SHIFT - 1))

static inline int max(int a, int b) { return a > b ? a : b; }
static inline int min(int a, int b) { return a < b ? a : b; }

void kernel(const uint8_t *rgb, uint8_t *hsv, int stride, int width, int height, int hue_range) {
  int per_value[256] = {0}, per_spread[256] = {0};
  for (int i = 1; i < 256; i++) {
    per_value[i] = (255 << SHIFT) / i;
    per_spread[i] = (hue_range << SHIFT) / (6 * i);
  }
  for (int y = 0; y < height; y++) {
    const uint8_t *in = rgb + y * stride;
    uint8_t *out = hsv + y * stride;
    for (int x = 0; x < width; x++, in += 3, out += 3) {
      int r = in[0], g = in[1], b = in[2];
      int value = max(r, max(g, b)), spread = value - min(r, min(g, b));
      int hue = value == r ? g - b : value == g ? b - r + 2 * spread : r - g + 4 * spread;
      if (hue < 0) hue += 6 * spread;
      out[0] = (hue * per_spread[spread] + HALF) >> SHIFT;
      out[1] = (spread * per_value[value] + HALF) >> SHIFT;
      out[2] = value;
    }
  }
}
