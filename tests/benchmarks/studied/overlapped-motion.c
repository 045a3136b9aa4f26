// Blends the edges of each predicted block with the predictions from its upper and left neighbors' motion.
// sizes: width=1920 height=1088 size=32
// arguments: bytes(width * height, 256), bytes(width * height, 256), bytes(width * height, 256), width, width, height, size, bytes_in(size / 2, 33, 65)
#include <stddef.h>
#include <stdint.h>

static inline uint8_t mix(int weight, int own, int other) { return (weight * own + (64 - weight) * other + 32) >> 6; }

static void blend_top(uint8_t *block, const uint8_t *other, ptrdiff_t stride, int w, int h, const uint8_t *ramp) {
  for (int y = 0; y < h; y++, block += stride, other += stride) {
    int weight = ramp[y];
    for (int x = 0; x < w; x++) block[x] = mix(weight, block[x], other[x]);
  }
}

static void blend_left(uint8_t *block, const uint8_t *other, ptrdiff_t stride, int w, int h, const uint8_t *ramp) {
  for (int y = 0; y < h; y++, block += stride, other += stride)
    for (int x = 0; x < w; x++) block[x] = mix(ramp[x], block[x], other[x]);
}

void kernel(uint8_t *frame, const uint8_t *from_above, const uint8_t *from_left, int stride, int width, int height,
            int size, const uint8_t *ramp) {
  for (int y = 0; y + size <= height; y += size)
    for (int x = 0; x + size <= width; x += size) {
      ptrdiff_t at = (ptrdiff_t)y * stride + x;
      if (y) blend_top(frame + at, from_above + at, stride, size, size / 2, ramp);
      if (x) blend_left(frame + at, from_left + at, stride, size / 2, size, ramp);
    }
}
