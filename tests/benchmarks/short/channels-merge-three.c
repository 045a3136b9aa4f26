// Interleaves three planes of bytes.
// sizes: n=3000
// arguments: n, bytes(n, 256), bytes(n, 256), bytes(n, 256), bytes(3 * n, 0)
#include <stddef.h>
#include <stdint.h>

void kernel(size_t n, const uint8_t *r, const uint8_t *g, const uint8_t *b, uint8_t *restrict out) {
  for (size_t i = 0; i < n; i++) {
    *out++ = r[i];
    *out++ = g[i];
    *out++ = b[i];
  }
}
