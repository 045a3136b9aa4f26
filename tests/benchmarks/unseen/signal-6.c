// Suppresses noise in short-time spectra, with a Wiener gain from a tracked noise floor.
// sizes: frames=4000 bins=257
// arguments: floats_in(2 * frames * bins, -1, 1), frames, bins, floats(bins), floats_in(bins, 0.05, 0.2), floats(bins), 0.1f
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct { float re, im; } bin;

struct suppressor { int bins; float *smoothed, *noise, *speech, least_gain; };

static void suppress(struct suppressor *s, bin *spectrum) {
  for (int k = 0; k < s->bins; k++) {
    float power = spectrum[k].re * spectrum[k].re + spectrum[k].im * spectrum[k].im;
    s->smoothed[k] = 0.8f * s->smoothed[k] + 0.2f * power;
    s->noise[k] = MAX(MIN(1.002f * s->noise[k], s->smoothed[k]), 1e-6f);
    float excess = MAX(power / s->noise[k] - 1, 0.0f);
    float ratio = 0.7f * s->speech[k] / s->noise[k] + 0.3f * excess;
    float gain = MAX(ratio / (1 + ratio), s->least_gain);
    s->speech[k] = gain * gain * power;
    spectrum[k].re *= gain;
    spectrum[k].im *= gain;
  }
}

void kernel(bin *spectra, int frames, int bins, float *smoothed, float *noise, float *speech, float least_gain) {
  struct suppressor s = {bins, smoothed, noise, speech, least_gain};
  for (int f = 0; f < frames; f++) suppress(&s, spectra + f * bins);
}
