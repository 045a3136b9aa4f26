// Crossfades two clips of packed 24-bit audio along a linear ramp, with a gain and saturation.
// sizes: frames=192000
// arguments: frames, 2, bytes(6 * frames, 256), bytes(6 * frames, 256), bytes(6 * frames, 0), 300
#include <stdint.h>

#define LARGEST 0x7fffff

static inline int32_t load_sample(const uint8_t *p) { return p[0] | p[1] << 8 | (int8_t)p[2] * 65536; }

static inline void store_sample(uint8_t *p, int32_t sample) {
  p[0] = sample & 255;
  p[1] = (sample >> 8) & 255;
  p[2] = (sample >> 16) & 255;
}

void kernel(int frames, int channels, const uint8_t *leaving, const uint8_t *entering, uint8_t *out, int gain) {
  int32_t position = 0, step = (1 << 30) / frames;
  for (int f = 0; f < frames; f++, position += step) {
    int64_t rising = position >> 15, falling = 32768 - rising;
    for (int c = 0; c < channels; c++, leaving += 3, entering += 3, out += 3) {
      int64_t sum = (falling * load_sample(leaving) + rising * load_sample(entering)) * gain >> 23;
      store_sample(out, sum > LARGEST ? LARGEST : sum < -LARGEST - 1 ? -LARGEST - 1 : (int32_t)sum);
    }
  }
}
