// The sum of absolute differences of bytes.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 256), zeros(1)
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

void kernel(size_t n, const uint8_t *a, const uint8_t *b, unsigned *total) {
  unsigned sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += abs(a[i] - b[i]);
  *total = sum;
}
