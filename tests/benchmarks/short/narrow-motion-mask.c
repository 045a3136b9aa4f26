// Marks the pixels that differ by more than a threshold.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 256), bytes(n, 0), 40
#include <stdint.h>

void kernel(int n, const uint8_t *now, const uint8_t *before, uint8_t *restrict mask, uint8_t threshold) {
  for (int i = 0; i < n; i++) {
    uint8_t change = now[i] > before[i] ? now[i] - before[i] : before[i] - now[i];
    mask[i] = change > threshold ? 255 : 0;
  }
}
