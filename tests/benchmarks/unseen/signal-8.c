// Steers an array of microphones by delays, and measures the power that arrives from each direction.
// sizes: microphones=16 n=2048 directions=180 reach=64
// arguments: shuffled_rows(shorts(microphones * (n + reach), -8000, 8000), microphones), microphones, n, ints(directions * microphones, 0, reach), floats(microphones), directions, floats(n), floats(directions)
#include <stdint.h>

static double mean_power(const float *x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += (double)x[i] * x[i];
  return sum / n;
}

void kernel(const int16_t *const *channels, int microphones, int n, const int *delays, const float *taper,
            int directions, float *beam, float *level) {
  for (int d = 0; d < directions; d++, delays += microphones) {
    for (int i = 0; i < n; i++) beam[i] = 0;
    for (int m = 0; m < microphones; m++)
      for (int i = 0; i < n; i++) beam[i] += taper[m] * channels[m][i + delays[m]];
    level[d] = mean_power(beam, n);
  }
}
