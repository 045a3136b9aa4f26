// Adds a row of bytes to running sums in shorts.
// sizes: n=6000
// arguments: n, bytes(n, 256), shorts(n, 0, 1000)
#include <stdint.h>

void kernel(int n, const uint8_t *restrict row, uint16_t *restrict sums) {
  for (int x = 0; x < n; x++)
    sums[x] += row[x];
}
