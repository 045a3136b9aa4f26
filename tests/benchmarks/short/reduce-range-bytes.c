// The darkest and the brightest byte.
// sizes: n=16000
// arguments: bytes_in(n, 9, 240), n, bytes(2, 0)
#include <stdint.h>

void kernel(const uint8_t *p, int n, uint8_t *range) {
  uint8_t low = 255, high = 0;
  while (n-- > 0) {
    if (*p < low) low = *p;
    if (*p > high) high = *p;
    p++;
  }
  range[0] = low;
  range[1] = high;
}
