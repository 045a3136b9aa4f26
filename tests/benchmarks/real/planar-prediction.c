// Predicts blocks of 16 by 16 from the pixels above and to the left.
// sizes: blocks=40
// arguments: blocks, bytes(blocks * 34, 256), bytes(blocks * 256, 0), 16 * blocks
#include <stddef.h>
#include <stdint.h>

enum { LOG_SIZE = 4, SIZE = 1 << LOG_SIZE };

struct border {
  uint8_t above[SIZE + 1];
  uint8_t left[SIZE + 1];
};

static void predict(uint8_t *to, ptrdiff_t stride, const struct border *border) {
  const uint8_t *above = border->above, *left = border->left;
  for (int y = 0; y < SIZE; y++)
    for (int x = 0; x < SIZE; x++) {
      int across = (SIZE - 1 - x) * left[y] + (x + 1) * above[SIZE];
      int down = (SIZE - 1 - y) * above[x] + (y + 1) * left[SIZE];
      to[y * stride + x] = (across + down + SIZE) >> (LOG_SIZE + 1);
    }
}

void kernel(int blocks, const struct border *borders, uint8_t *frame, ptrdiff_t stride) {
  for (int b = 0; b < blocks; b++)
    predict(frame + b * SIZE, stride, &borders[b]);
}
