// The largest of each pixel's three channels.
// sizes: n=4000
// arguments: n, bytes(3 * n, 256), bytes(n, 0)
#include <stdint.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void kernel(int n, const uint8_t (*rgb)[3], uint8_t *value) {
  for (int i = 0; i < n; i++)
    value[i] = MAX(rgb[i][0], MAX(rgb[i][1], rgb[i][2]));
}
