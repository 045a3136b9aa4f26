// Parametric equalizer: a cascade of biquad sections on each channel of interleaved audio.
// sizes: frames=24000 channels=2 bands=8
// arguments: frames, channels, bands, floats_in(frames * channels, -1, 1), floats(frames * channels), doubles_in(bands, 0.02, 2.5), doubles_in(bands, 0.7, 1.4)
#include <math.h>

#define MAX_BANDS 16
#define BLOCK 256

typedef struct {
  double b0, b1, b2, a1, a2;
} biquad_t;

static biquad_t design_peak(double omega, double gain) {
  double alpha = sin(omega) / 2.8, norm = 1 / (1 + alpha / gain), middle = -2 * cos(omega) * norm;
  return (biquad_t){(1 + alpha * gain) * norm, middle, (1 - alpha * gain) * norm, middle, (1 - alpha / gain) * norm};
}

static void run_section(const biquad_t *f, double *state, const float *in, float *out, int frames, int step) {
  double z1 = state[0], z2 = state[1];
  for (int i = 0; i < frames; i++) {
    double x = in[i * step], y = f->b0 * x + z1;
    z1 = f->b1 * x - f->a1 * y + z2;
    z2 = f->b2 * x - f->a2 * y;
    out[i * step] = (float)y;
  }
  state[0] = z1;
  state[1] = z2;
}

void kernel(int frames, int channels, int bands, const float *in, float *out, const double *omega, const double *gain) {
  biquad_t sections[MAX_BANDS];
  double state[8][MAX_BANDS][2] = {{{0}}};
  for (int b = 0; b < bands; b++) sections[b] = design_peak(omega[b], gain[b]);
  for (int start = 0; start < frames; start += BLOCK) {
    int n = frames - start < BLOCK ? frames - start : BLOCK;
    for (int c = 0; c < channels; c++) {
      int at = start * channels + c;
      for (int b = 0; b < bands; b++) run_section(&sections[b], state[c][b], (b ? out : in) + at, out + at, n, channels);
    }
  }
}
