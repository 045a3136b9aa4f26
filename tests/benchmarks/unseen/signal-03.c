// Resamples 16-bit audio from 44.1 to 48 kHz with a polyphase FIR filter.
// sizes: length=66150 taps=48 up=160 down=147
// arguments: shorts(2 * length, -20000, 20000), length, 2, shorts(up * taps, -1200, 1300), taps, up, down, shorts(2 * 72000, 0, 0), 72000, zeros(2)
#include <stdint.h>

static inline int16_t saturate16(int32_t x) { return x > INT16_MAX ? INT16_MAX : x < INT16_MIN ? INT16_MIN : x; }

static int resample(int16_t *out, int capacity, const int16_t *in, int length, const int16_t *bank, int taps, int up,
                    int down) {
  int position = 0, phase = 0, produced = 0;
  const int whole = down / up, fraction = down % up;
  while (position + taps <= length && produced < capacity) {
    const int16_t *h = bank + phase * taps, *x = in + position;
    int32_t sum = 1 << 14;
    for (int k = 0; k < taps; k++) sum += (int32_t)h[k] * x[k];
    out[produced++] = saturate16(sum >> 15);
    position += whole;
    phase += fraction;
    if (phase >= up) {
      phase -= up;
      position++;
    }
  }
  return produced;
}

void kernel(const int16_t *in, int length, int channels, const int16_t *bank, int taps, int up, int down, int16_t *out,
            int capacity, int *produced) {
  for (int c = 0; c < channels; c++)
    produced[c] = resample(out + c * capacity, capacity, in + c * length, length, bank, taps, up, down);
}
