// Scales the levels of blocks of 8 by 8 that skip the transform, and adds them to their prediction.
// sizes: blocks=100
// arguments: blocks, shorts(64 * blocks, -40, 40), bytes_in(64, 8, 64), bytes(blocks, 36), bytes(64 * blocks, 256), bytes(64 * blocks, 0), 8 * blocks
#include <stdint.h>

#define CLAMP(v, low, high) ((v) < (low) ? (low) : (v) > (high) ? (high) : (v))

static void scale_levels(int16_t out[64], const int16_t level[64], const uint8_t matrix[64], int step) {
  int shift = step / 6 - 3;
  if (shift >= 0) {
    for (int i = 0; i < 64; i++) out[i] = CLAMP(level[i] * matrix[i] * (1 << shift), -32768, 32767);
  } else {
    int half = 1 << (-shift - 1);
    for (int i = 0; i < 64; i++) out[i] = (level[i] * matrix[i] + half) >> -shift;
  }
}

void kernel(int blocks, const int16_t *levels, const uint8_t *matrix, const uint8_t *steps,
            const uint8_t *prediction, uint8_t *frame, int stride) {
  for (int b = 0; b < blocks; b++) {
    int16_t residual[64];
    scale_levels(residual, levels + 64 * b, matrix, steps[b]);
    const uint8_t *from = prediction + 8 * b;
    uint8_t *to = frame + 8 * b;
    for (int y = 0; y < 8; y++, from += stride, to += stride)
      for (int x = 0; x < 8; x++) {
        int v = from[x] + ((residual[8 * y + x] + 16) >> 5);
        to[x] = CLAMP(v, 0, 255);
      }
  }
}
