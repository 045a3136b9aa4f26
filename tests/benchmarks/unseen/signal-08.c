// Echo cancellation with a partitioned frequency-domain adaptive filter.
// sizes: bins=257 parts=16 blocks=150
// arguments: bins, parts, blocks, floats_in(2 * bins * (blocks + parts), -1, 1), floats_in(2 * bins * blocks, -1, 1), 0.25f, floats(2 * bins * parts), floats(bins), floats(2 * bins * blocks)
#include <string.h>

// A spectrum is `bins` real parts, then `bins` imaginary parts.
static void subtract_echo(float *error, const float *x, const float *w, int bins) {
  for (int k = 0; k < bins; k++) {
    error[k] -= x[k] * w[k] - x[bins + k] * w[bins + k];
    error[bins + k] -= x[k] * w[bins + k] + x[bins + k] * w[k];
  }
}

static void adapt(float *w, const float *x, const float *error, const float *gain, int bins) {
  for (int k = 0; k < bins; k++) {
    w[k] += gain[k] * (x[k] * error[k] + x[bins + k] * error[bins + k]);
    w[bins + k] += gain[k] * (x[k] * error[bins + k] - x[bins + k] * error[k]);
  }
}

void kernel(int bins, int parts, int blocks, const float *far_end, const float *near_end, float rate, float *filter,
            float *power, float *errors) {
  const int size = 2 * bins;
  float gain[513];
  memset(filter, 0, parts * size * sizeof *filter);
  for (int k = 0; k < bins; k++) power[k] = 1.0f;
  for (int b = 0; b < blocks; b++) {
    const float *newest = far_end + (b + parts - 1) * size;
    float *error = errors + b * size;
    memcpy(error, near_end + b * size, size * sizeof *error);
    for (int p = 0; p < parts; p++) subtract_echo(error, newest - p * size, filter + p * size, bins);
    for (int k = 0; k < bins; k++) {
      power[k] = 0.9f * power[k] + 0.1f * (newest[k] * newest[k] + newest[bins + k] * newest[bins + k]);
      gain[k] = rate / (parts * power[k] + 1e-3f);
    }
    for (int p = 0; p < parts; p++) adapt(filter + p * size, newest - p * size, error, gain, bins);
  }
}
