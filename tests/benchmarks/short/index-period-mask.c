// Masks bytes with a key of four.
// sizes: n=8000
// arguments: bytes(n, 256), n, bytes(4, 256)
#include <stddef.h>
#include <stdint.h>

void kernel(uint8_t *restrict payload, size_t n, const uint8_t *restrict key) {
  for (size_t i = 0; i < n; i++)
    payload[i] ^= key[i & 3];
}
