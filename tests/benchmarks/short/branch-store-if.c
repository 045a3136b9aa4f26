// Copies the pixels that are not transparent.
// sizes: n=8000
// arguments: n, bytes(n, 4), bytes(n, 256)
#include <stdint.h>

void kernel(int n, const uint8_t *sprite, uint8_t *screen) {
  for (int i = 0; i < n; i++)
    if (sprite[i])
      screen[i] = sprite[i];
}
