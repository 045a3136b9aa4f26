// Radio front end: mixes 8-bit I/Q samples with an oscillator, decimates them and detects the envelope.
// sizes: samples=131072 taps=64 factor=8
// arguments: bytes(2 * samples, 256), samples, 305419896u, floats_in(taps, -0.02, 0.06), taps, factor, floats(2 * samples), floats(samples / factor)
#include <math.h>
#include <stdint.h>

#define TABLE_BITS 10
#define TABLE_SIZE (1 << TABLE_BITS)

typedef struct {
  float i, q;
} iq_t;

static iq_t fir_complex(const iq_t *x, const float *h, int taps) {
  iq_t sum = {0.0f, 0.0f};
  for (int k = 0; k < taps; k++) {
    sum.i += x[k].i * h[k];
    sum.q += x[k].q * h[k];
  }
  return sum;
}

void kernel(const uint8_t *raw, int samples, uint32_t phase_step, const float *h, int taps, int factor, float *buffer,
            float *envelope) {
  float sine[TABLE_SIZE];
  iq_t *mixed = (iq_t *)buffer;
  uint32_t phase = 0;
  for (int k = 0; k < TABLE_SIZE; k++) sine[k] = sinf(k * (6.2831853f / TABLE_SIZE));
  for (int n = 0; n < samples; n++) {
    float i = (raw[2 * n] - 127.5f) * (1.0f / 128), q = (raw[2 * n + 1] - 127.5f) * (1.0f / 128);
    unsigned at = phase >> (32 - TABLE_BITS);
    float s = sine[at], c = sine[(at + TABLE_SIZE / 4) & (TABLE_SIZE - 1)];
    mixed[n].i = i * c + q * s;
    mixed[n].q = q * c - i * s;
    phase += phase_step;
  }
  for (int n = 0; n + taps <= samples; n += factor) {
    iq_t z = fir_complex(mixed + n, h, taps);
    *envelope++ = sqrtf(z.i * z.i + z.q * z.q);
  }
}
