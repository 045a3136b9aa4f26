// Mixes the bits of each key.
// sizes: n=3000
// arguments: n, ints(n, 0, 4294967296.0), zeros(n)
#include <stddef.h>
#include <stdint.h>

void kernel(size_t n, const uint32_t *key, uint32_t *hash) {
  for (size_t i = 0; i < n; i++) {
    uint32_t h = key[i] * 0x9e3779b1u;
    h = (h << 13 | h >> 19) * 5;
    hash[i] = h ^ h >> 16;
  }
}
