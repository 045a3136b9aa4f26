// Rounds, shifts and clamps ints to bytes.
// sizes: n=4000
// arguments: n, ints(n, -3000, 20000), bytes(n, 0)
#include <stdint.h>

static inline uint8_t clip(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

void kernel(int n, const int *in, uint8_t *out) {
  for (int i = 0; i < n; i++)
    out[i] = clip((in[i] + 32) >> 6);
}
