// Splits interleaved chroma into two planes.
// sizes: n=4000
// arguments: n, bytes(2 * n, 256), bytes(n, 0), bytes(n, 0)
#include <stdint.h>

void kernel(int n, const uint8_t *uv, uint8_t *u, uint8_t *v) {
  for (int i = 0; i < n; i++) {
    u[i] = uv[2 * i];
    v[i] = uv[2 * i + 1];
  }
}
