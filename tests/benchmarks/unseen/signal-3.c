// Renders the voices of a wavetable synthesizer, with a fixed-point phase and linear interpolation.
// sizes: voices=48 n=16384
// arguments: voices, ints(2 * voices, 1000000, 90000000), floats(voices), floats_in(8 * 2049, -1, 1), bytes(voices, 8), floats_in(n, 0, 0), n
#include <stdint.h>

#define TABLE_BITS 11
#define FRACTION_BITS (32 - TABLE_BITS)

struct oscillator { uint32_t phase, increment; };

static void render(struct oscillator *o, const float *table, float gain, float *out, int n) {
  for (int i = 0; i < n; i++) {
    uint32_t index = o->phase >> FRACTION_BITS;
    float fraction = (o->phase & ((1u << FRACTION_BITS) - 1)) * (1.0f / (1 << FRACTION_BITS));
    out[i] += gain * (table[index] + fraction * (table[index + 1] - table[index]));
    o->phase += o->increment;
  }
}

void kernel(int voices, struct oscillator *oscillators, const float *gain, const float *tables,
            const uint8_t *waveform, float *out, int n) {
  for (int v = 0; v < voices; v++)
    render(&oscillators[v], tables + waveform[v] * ((1 << TABLE_BITS) + 1), gain[v], out, n);
}
