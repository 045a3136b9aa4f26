// Searches for pulsars: for each trial dispersion, adds up a telescope's channels, each shifted by its own delay.
// sizes: channels=128 samples=4096 trials=32 longest=512
// arguments: channels, samples, trials, bytes(channels * (samples + longest), 256), samples + longest, offsets(channels, 1, 5), bytes(channels, 16), zeros(trials * samples)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

void kernel(int channels, int samples, int trials, const uint8_t *power, int stride, const int *longest_delay,
            const uint8_t *usable, uint32_t *series) {
  for (int trial = 0; trial < trials; trial++) {
    uint32_t *sum = series + (size_t)trial * samples;
    memset(sum, 0, samples * sizeof *sum);
    for (int c = 0; c < channels; c++) {
      if (!usable[c]) continue;
      int delay = longest_delay[c] * trial / trials;
      const uint8_t *row = power + (size_t)c * stride + delay;
      for (int t = 0; t < samples; t++) sum[t] += row[t];
    }
  }
}
