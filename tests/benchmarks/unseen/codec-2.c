// Sample-adaptive offsets: corrects each pixel by how it compares with two opposite neighbors.
// sizes: across=20 down=11
// arguments: bytes((64 * across + 2) * (64 * down + 2), 256), bytes((64 * across + 2) * (64 * down + 2), 0), 64 * across + 2, across, down, 64, bytes(across * down, 4), shorts(5 * across * down, -7, 8)
#include <stddef.h>
#include <stdint.h>

static inline int compare(int a, int b) { return (a > b) - (a < b); }
static inline uint8_t clip_pixel(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

static void offset_block(uint8_t *dst, const uint8_t *src, ptrdiff_t stride, int size, int direction,
                         const int16_t *offset) {
  static const int8_t step[4][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
  ptrdiff_t neighbor = step[direction][0] + step[direction][1] * stride;
  for (int y = 0; y < size; y++, src += stride, dst += stride)
    for (int x = 0; x < size; x++) {
      int shape = 2 + compare(src[x], src[x - neighbor]) + compare(src[x], src[x + neighbor]);
      dst[x] = clip_pixel(src[x] + offset[shape]);
    }
}

void kernel(const uint8_t *src, uint8_t *dst, ptrdiff_t stride, int across, int down, int size,
            const uint8_t *direction, const int16_t *offsets) {
  for (int row = 0; row < down; row++)
    for (int column = 0; column < across; column++, offsets += 5) {
      ptrdiff_t corner = (row * size + 1) * stride + column * size + 1;
      offset_block(dst + corner, src + corner, stride, size, *direction++, offsets);
    }
}
