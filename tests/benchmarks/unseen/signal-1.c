// Decodes blocks of 4-bit adaptive differential audio.
// sizes: blocks=400 length=252
// arguments: bytes(blocks * length, 256), blocks, length, shorts(blocks, -8000, 8000), shorts(blocks, 16, 500), shorts(2 * blocks * length, 0, 0)
#include <stdint.h>

struct channel { int sample, step; };

static const int16_t growth[8] = {180, 180, 200, 220, 256, 300, 360, 440};

static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

static inline int16_t expand(struct channel *c, int code) {
  int change = (2 * (code & 7) + 1) * c->step >> 3;
  c->sample = clamp(code & 8 ? c->sample - change : c->sample + change, INT16_MIN, INT16_MAX);
  c->step = clamp(c->step * growth[code & 7] >> 8, 16, 24576);
  return c->sample;
}

void kernel(const uint8_t *codes, int blocks, int length, const int16_t *first_sample, const int16_t *first_step,
            int16_t *out) {
  for (int b = 0; b < blocks; b++) {
    struct channel c = {first_sample[b], first_step[b]};
    for (int n = length; n > 0; n--) {
      int byte = *codes++;
      *out++ = expand(&c, byte & 15);
      *out++ = expand(&c, byte >> 4);
    }
  }
}
