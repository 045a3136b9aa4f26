// The rounded average of two rows of bytes.
// sizes: n=8000
// arguments: bytes(n, 0), bytes(n, 256), bytes(n, 256), n
#include <stdint.h>

void kernel(uint8_t *out, const uint8_t *above, const uint8_t *below, int n) {
  while (n--)
    *out++ = (*above++ + *below++ + 1) >> 1;
}
