// Denoises a frame in time: pulls each 16x16 block toward the previous output, unless the block has changed.
// sizes: width=480 height=272
// arguments: bytes_in(width * height, 110, 130), bytes_in(width * height, 110, 130), width, width, height, 150
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int filter_block(const uint8_t *source, uint8_t *average, int stride) {
  int drift = 0;
  for (int y = 0; y < 16; y++, source += stride, average += stride)
    for (int x = 0; x < 16; x++) {
      int difference = average[x] - source[x], size = abs(difference);
      int step = size <= 3 ? size : size <= 7 ? 3 : size <= 15 ? 4 : 6;
      if (difference > 0) {
        average[x] = source[x] + step;
        drift += step;
      } else {
        average[x] = source[x] - step;
        drift -= step;
      }
    }
  return abs(drift);
}

void kernel(const uint8_t *frame, uint8_t *average, int stride, int width, int height, int limit) {
  for (int y = 0; y < height; y += 16)
    for (int x = 0; x < width; x += 16) {
      const uint8_t *from = frame + y * stride + x;
      uint8_t *to = average + y * stride + x;
      if (filter_block(from, to, stride) > limit)
        for (int row = 0; row < 16; row++) memcpy(to + row * stride, from + row * stride, 16);
    }
}
