// Mirrors a row of bytes.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 0)
#include <stdint.h>

void kernel(int n, const uint8_t *in, uint8_t *out) {
  for (int i = 0; i < n; i++)
    out[i] = in[n - 1 - i];
}
