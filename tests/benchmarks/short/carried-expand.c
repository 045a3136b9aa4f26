// Spreads packed values over the marked places.
// sizes: n=4000
// arguments: n, bytes(n, 2), floats(n), floats(n)
#include <stddef.h>
#include <stdint.h>

void kernel(size_t n, const uint8_t *present, const float *packed, float *restrict out) {
  for (size_t i = 0; i < n; i++)
    out[i] = present[i] ? *packed++ : 0;
}
