// Weighs the power of each frame's spectrum by a bank of filters.
// sizes: frames=1500 bins=201 bands=80
// arguments: frames, bins, bands, floats(frames * bins * 2), floats(bands * bins), floats(bins), floats(bands * frames)
void kernel(int frames, int bins, int bands, const float *spectra, const float *filters,
            float *power, float *mel) {
  for (int t = 0; t < frames; t++) {
    const float *z = spectra + 2 * bins * t;
    for (int k = 0; k < bins; k++) power[k] = z[2 * k] * z[2 * k] + z[2 * k + 1] * z[2 * k + 1];
    for (int b = 0; b < bands; b++) {
      float sum = 0;
      for (int k = 0; k < bins; k++) sum += power[k] * filters[b * bins + k];
      mel[b * frames + t] = sum < 1e-10f ? 1e-10f : sum;
    }
  }
}
