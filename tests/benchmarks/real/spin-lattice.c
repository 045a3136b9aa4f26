// One Metropolis sweep over a periodic Ising lattice, a color of the checkerboard at a time.
// sizes: rows=48 columns=128
// arguments: rows, columns, bytes(rows * columns, 2), ints(rows * columns, 0, 4294967296.0)
#include <stdint.h>

static inline uint32_t next_random(uint32_t *state) {
  uint32_t x = *state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return *state = x;
}

// The chance of a flip, by the number of neighbors that agree.
static const uint32_t acceptance[5] = {0xffffffff, 0xffffffff, 0xffffffff, 0x33af0000, 0x0a6f0000};

void kernel(int rows, int columns, uint8_t *spin, uint32_t *seeds) {
  for (int color = 0; color < 2; color++)
    for (int y = 0; y < rows; y++) {
      uint8_t *row = spin + y * columns;
      const uint8_t *up = spin + (y ? y - 1 : rows - 1) * columns, *down = spin + (y + 1) % rows * columns;
      for (int x = 1 + ((y + color) & 1); x < columns - 1; x += 2) {
        int ones = up[x] + down[x] + row[x - 1] + row[x + 1];
        int agreeing = row[x] ? ones : 4 - ones;
        if (next_random(&seeds[y * columns + x]) < acceptance[agreeing]) row[x] ^= 1;
      }
      row[0] = row[columns - 2];
      row[columns - 1] = row[1];
    }
}
