// The variance and the vertical activity of each macroblock, for adaptive quantization.
// sizes: width=192 height=96
// arguments: bytes(width * height, 256), width, width / 16, height / 16, zeros(width * height / 128 + 2)
#include <stdint.h>
#include <stdlib.h>

struct activity {
  uint32_t variance;
  uint32_t vertical;
};

static uint32_t variance_16x16(const uint8_t *p, int stride) {
  uint32_t sum = 0, squares = 0;
  for (int y = 0; y < 16; y++, p += stride)
    for (int x = 0; x < 16; x++) {
      sum += p[x];
      squares += p[x] * p[x];
    }
  return squares - (uint32_t)((uint64_t)sum * sum >> 8);
}

static uint32_t vertical_16x16(const uint8_t *p, int stride) {
  uint32_t score = 0;
  for (int y = 1; y < 16; y++, p += stride)
    for (int x = 0; x < 16; x++)
      score += abs(p[x] - p[x + stride]);
  return score;
}

void kernel(const uint8_t *plane, int stride, int columns, int rows, struct activity *out) {
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++, out++) {
      const uint8_t *block = plane + 16 * (row * stride + column);
      out->variance = variance_16x16(block, stride);
      out->vertical = vertical_16x16(block, stride);
    }
}
