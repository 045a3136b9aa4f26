// Takes a dark frame from an image, and stops at 0.
// sizes: n=8000
// arguments: bytes(n, 256), bytes(n, 256), bytes(n, 128), n
#include <stddef.h>
#include <stdint.h>

void kernel(uint8_t *restrict out, const uint8_t *restrict image, const uint8_t *restrict dark, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = image[i] > dark[i] ? image[i] - dark[i] : 0;
}
