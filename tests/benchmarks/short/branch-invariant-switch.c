// A mode that no iteration changes.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 256), bytes(n, 0), 2
#include <stdint.h>

void kernel(int n, const uint8_t *a, const uint8_t *b, uint8_t *out, int mode) {
  for (int i = 0; i < n; i++)
    switch (mode) {
      case 0: out[i] = a[i] & b[i]; break;
      case 1: out[i] = a[i] ^ b[i]; break;
      case 2: out[i] = a[i] < b[i] ? a[i] : b[i]; break;
      case 3: out[i] = a[i] + b[i]; break;
    }
}
