// The window of a 32-band synthesis filter bank in fixed point, over a circular buffer.
// sizes: slots=16000
// arguments: ints(64 * slots, -8000000, 8000000), slots, ints(512, -30000, 30000), zeros(1024), shorts(32 * slots, 0, 0)
#include <stdint.h>

static inline int16_t round_sample(int64_t sum) {
  int64_t v = (sum + (1 << 24)) >> 25;
  return v > INT16_MAX ? INT16_MAX : v < INT16_MIN ? INT16_MIN : v;
}

void kernel(const int32_t *vectors, int slots, const int32_t *window, int32_t *ring, int16_t *pcm) {
  unsigned head = 0;
  for (int s = 0; s < slots; s++) {
    head = (head - 64) & 1023;
    for (int i = 0; i < 64; i++) ring[head + i] = *vectors++;
    for (int j = 0; j < 32; j++) {
      int64_t sum = 0;
      for (int k = 0; k < 8; k++) {
        const int32_t *even = ring + ((head + 128 * k) & 1023), *odd = ring + ((head + 128 * k + 96) & 1023);
        sum += (int64_t)even[j] * window[64 * k + j];
        sum += (int64_t)odd[j] * window[64 * k + 32 + j];
      }
      *pcm++ = round_sample(sum);
    }
  }
}
