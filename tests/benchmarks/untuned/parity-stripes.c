// The two syndromes of RAID 6 over some disks.
// sizes: disks=10 n=400000
// arguments: disks, n, bytes(disks * n, 256), bytes(n, 256), bytes(n, 256)
#include <stddef.h>
#include <stdint.h>

void kernel(int disks, int n, const uint8_t *data, uint8_t *p, uint8_t *q) {
  for (size_t i = 0; i < (size_t)n; i++) {
    uint8_t plain = 0, weighted = 0;
    for (int d = disks - 1; d >= 0; d--) {
      uint8_t byte = data[(size_t)d * n + i];
      plain ^= byte;
      weighted = (uint8_t)(weighted << 1) ^ (weighted & 0x80 ? 0x1d : 0) ^ byte;
    }
    p[i] = plain;
    q[i] = weighted;
  }
}
