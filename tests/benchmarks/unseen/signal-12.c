// Mel-frequency cepstral coefficients from complex spectra: power, triangular bands, logarithm and DCT.
// sizes: frames=1000 bins=257 bands=40 ceps=13
// arguments: frames, bins, bands, ceps, floats_in(2 * frames * bins, -20, 20), floats_in(ceps * bands, -0.22, 0.22), floats(frames * ceps)
#include <math.h>

#define MAX_BINS 1025
#define MAX_BANDS 128

void kernel(int frames, int bins, int bands, int ceps, const float *spectra, const float *dct, float *features) {
  float power[MAX_BINS], rising[MAX_BINS], energy[MAX_BANDS];
  int edge[MAX_BANDS + 2], last = bands + 1;
  for (int b = 0; b <= last; b++) edge[b] = b + (bins - 1 - last) * b * b / (last * last);
  for (int b = 0; b < last; b++)
    for (int k = edge[b]; k < edge[b + 1]; k++) rising[k] = (float)(k - edge[b]) / (edge[b + 1] - edge[b]);
  for (int f = 0; f < frames; f++) {
    for (int k = 0; k < bins; k++) {
      float re = *spectra++;
      float im = *spectra++;
      power[k] = re * re + im * im;
    }
    for (int b = 0; b < bands; b++) {
      float sum = 0.0f;
      for (int k = edge[b]; k < edge[b + 1]; k++) sum += rising[k] * power[k];
      for (int k = edge[b + 1]; k < edge[b + 2]; k++) sum += (1.0f - rising[k]) * power[k];
      energy[b] = logf(sum > 1e-10f ? sum : 1e-10f);
    }
    for (int c = 0; c < ceps; c++) {
      float sum = 0.0f;
      for (int b = 0; b < bands; b++) sum += dct[c * bands + b] * energy[b];
      *features++ = sum;
    }
  }
}
