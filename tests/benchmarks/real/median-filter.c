// Removes speckles with the median of each 3 by 3 neighborhood.
// sizes: width=250 height=32
// arguments: bytes(width * height, 256), bytes(width * height, 0), width, height
#include <stdint.h>

struct image {
  uint8_t *data;
  int width, height, stride;
};

static inline uint8_t min2(uint8_t a, uint8_t b) { return a < b ? a : b; }
static inline uint8_t max2(uint8_t a, uint8_t b) { return a > b ? a : b; }
static inline uint8_t median3(uint8_t a, uint8_t b, uint8_t c) { return max2(min2(a, b), min2(max2(a, b), c)); }

static void despeckle(const struct image *in, struct image *out) {
  for (int y = 1; y < in->height - 1; y++) {
    const uint8_t *row = in->data + y * in->stride, *up = row - in->stride, *down = row + in->stride;
    uint8_t *to = out->data + y * out->stride;
    for (int x = 1; x < in->width - 1; x++) {
      uint8_t low = 0, high = 255, middle[3];
      for (int k = -1; k <= 1; k++) {
        low = max2(low, min2(up[x + k], min2(row[x + k], down[x + k])));
        high = min2(high, max2(up[x + k], max2(row[x + k], down[x + k])));
        middle[k + 1] = median3(up[x + k], row[x + k], down[x + k]);
      }
      to[x] = median3(low, median3(middle[0], middle[1], middle[2]), high);
    }
  }
}

void kernel(uint8_t *noisy, uint8_t *clean, int width, int height) {
  struct image in = {noisy, width, height, width}, out = {clean, width, height, width};
  despeckle(&in, &out);
}
