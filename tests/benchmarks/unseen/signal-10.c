// Mixes sampled voices into 16-bit stereo with pitch interpolation and volume ramps.
// sizes: voices=32 frames=16384 length=40000
// arguments: voices, frames, shorts(voices * length, -30000, 30000), length, ints(voices, 20000, 140000), ints(4 * voices, 0, 4096), zeros(2 * frames), shorts(2 * frames, 0, 0)
#include <stdint.h>
#include <string.h>

#define FRAC_BITS 16
#define RAMP_BITS 12

typedef struct {
  const int16_t *data;
  uint32_t position, step;
  int32_t left, right, left_step, right_step;
} voice_t;

static void mix_voice(voice_t *v, int32_t *mix, int frames) {
  uint32_t position = v->position;
  int32_t left = v->left, right = v->right;
  while (frames-- > 0) {
    const int16_t *p = v->data + (position >> FRAC_BITS);
    int32_t fraction = (position & 0xffff) >> 2;
    int32_t sample = p[0] + ((p[1] - p[0]) * fraction >> 14);
    mix[0] += sample * (left >> RAMP_BITS) >> 8;
    mix[1] += sample * (right >> RAMP_BITS) >> 8;
    mix += 2;
    left += v->left_step;
    right += v->right_step;
    position += v->step;
  }
  v->position = position;
  v->left = left;
  v->right = right;
}

void kernel(int voices, int frames, const int16_t *samples, int length, const uint32_t *steps, const int32_t *volumes,
            int32_t *mix, int16_t *out) {
  memset(mix, 0, 2 * frames * sizeof *mix);
  for (int i = 0; i < voices; i++, volumes += 4) {
    voice_t v = {samples + i * length, 0, steps[i], volumes[0] << RAMP_BITS, volumes[1] << RAMP_BITS,
                 (volumes[2] - volumes[0]) * (1 << RAMP_BITS) / frames,
                 (volumes[3] - volumes[1]) * (1 << RAMP_BITS) / frames};
    mix_voice(&v, mix, frames);
  }
  for (int i = 0; i < 2 * frames; i++) {
    int32_t s = mix[i] >> 6;
    out[i] = s < -32768 ? -32768 : s > 32767 ? 32767 : s;
  }
}
