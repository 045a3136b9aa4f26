// The length of the common prefix of two buffers.
// sizes: n=8000
// arguments: bytes_in(n, 7, 7), planted(bytes_in(n, 7, 7), n - 3, 9), n, longs(1, 0, 0)
#include <stddef.h>
#include <stdint.h>

void kernel(const uint8_t *a, const uint8_t *b, size_t limit, size_t *result) {
  size_t length = 0;
  while (length < limit && a[length] == b[length])
    length++;
  *result = length;
}
