// A filter of three taps on the rows of an image.
// sizes: height=32 width=250
// arguments: height, width, bytes(height * width, 256), bytes(height * width, 0)
#include <stdint.h>

void kernel(int height, int width, const uint8_t in[height][width], uint8_t out[height][width]) {
  for (int y = 0; y < height; y++)
    for (int x = 1; x < width - 1; x++)
      out[y][x] = (in[y][x - 1] + 2 * in[y][x] + in[y][x + 1] + 2) >> 2;
}
