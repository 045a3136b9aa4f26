// Two pointers into one array, further apart than a vector is long.
// sizes: n=8000
// arguments: n, bytes(n + 200, 256), inside(200)
#include <stdint.h>

void kernel(int n, const uint8_t *from, uint8_t *to) {
  while (n-- > 0)
    *to++ = *from++ + 1;
}
