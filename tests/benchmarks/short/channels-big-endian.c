// Reads 16-bit numbers from pairs of bytes.
// sizes: n=4000
// arguments: n, bytes(2 * n, 256), shorts(n, 0, 0)
#include <stddef.h>
#include <stdint.h>

void kernel(size_t n, const uint8_t *in, uint16_t *out) {
  for (size_t i = 0; i < n; i++)
    out[i] = in[2 * i] << 8 | in[2 * i + 1];
}
