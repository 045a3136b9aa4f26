// Predicts blocks of 10-bit pixels from the row above them, along an angle.
// sizes: across=120 down=68 size=16
// arguments: shorts(across * down * (2 * size + 1), 0, 1024), bytes(across * down, 9), shorts(across * down * size * size, 0, 0), across * size, across, down, size
#include <stdint.h>

typedef uint16_t pixel;

static const int slopes[9] = {0, 2, 5, 9, 13, 17, 21, 26, 32};

static void predict(pixel *dst, int stride, const pixel *above, int size, int slope) {
  for (int y = 0; y < size; y++, dst += stride) {
    int position = (y + 1) * slope;
    int whole = position >> 5, fraction = position & 31;
    if (fraction) {
      for (int x = 0; x < size; x++)
        dst[x] = ((32 - fraction) * above[x + whole] + fraction * above[x + whole + 1] + 16) >> 5;
    } else {
      for (int x = 0; x < size; x++) dst[x] = above[x + whole];
    }
  }
}

void kernel(const pixel *edges, const uint8_t *mode, pixel *frame, int stride, int across, int down, int size) {
  for (int row = 0; row < down; row++)
    for (int column = 0; column < across; column++) {
      int block = row * across + column;
      predict(frame + (row * stride + column) * size, stride, edges + block * (2 * size + 1), size,
              slopes[mode[block]]);
    }
}
