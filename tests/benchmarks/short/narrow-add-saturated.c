// Adds bytes, and stops at 255.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 256), bytes(n, 256)
#include <stdint.h>

void kernel(int n, const uint8_t *a, const uint8_t *b, uint8_t *out) {
  for (int i = 0; i < n; i++) {
    int sum = a[i] + b[i];
    out[i] = sum > 255 ? 255 : sum;
  }
}
