// Encodes interleaved 16-bit audio as 4-bit adaptive differential PCM.
// sizes: frames=48000 channels=2
// arguments: frames, channels, shorts(frames * channels, -6000, 6000), bytes(frames * channels / 2, 1)
#include <stdint.h>

#define STEPS 89
#define CLAMP(x, lo, hi) ((x) < (lo) ? (lo) : (x) > (hi) ? (hi) : (x))

typedef struct {
  int predictor, step_index;
} channel_t;

static const int8_t index_change[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

static inline unsigned encode_sample(channel_t *c, const int16_t *steps, int sample) {
  int step = steps[c->step_index], diff = sample - c->predictor, change = step >> 3;
  unsigned code = 0;
  if (diff < 0) {
    code = 8;
    diff = -diff;
  }
  for (unsigned bit = 4; bit; bit >>= 1, step >>= 1) {
    if (diff >= step) {
      code |= bit;
      diff -= step;
      change += step;
    }
  }
  c->predictor += code & 8 ? -change : change;
  c->predictor = CLAMP(c->predictor, INT16_MIN, INT16_MAX);
  c->step_index += index_change[code & 7];
  c->step_index = CLAMP(c->step_index, 0, STEPS - 1);
  return code;
}

void kernel(int frames, int channels, const int16_t *pcm, uint8_t *out) {
  channel_t state[8] = {{0, 0}};
  int16_t steps[STEPS];
  for (int i = 0, step = 7 << 8; i < STEPS; i++, step += step / 10) steps[i] = CLAMP(step >> 8, 7, INT16_MAX);
  for (int i = 0; i + 1 < frames; i += 2, pcm += 2 * channels) {
    for (int c = 0; c < channels; c++) {
      unsigned first = encode_sample(&state[c], steps, pcm[c]);
      unsigned second = encode_sample(&state[c], steps, pcm[channels + c]);
      *out++ = (uint8_t)(first | second << 4);
    }
  }
}
