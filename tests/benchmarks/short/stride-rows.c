// Short rows with pitches known at run time.
// sizes: height=100 width=40
// arguments: bytes(height * (width + 24), 0), width + 24, bytes(height * (width + 8), 256), width + 8, width, height
#include <stddef.h>
#include <stdint.h>

void kernel(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch, int width, int height) {
  for (int y = 0; y < height; y++, to += to_pitch, from += from_pitch)
    for (int x = 0; x < width; x++)
      to[x] = 255 - from[x];
}
