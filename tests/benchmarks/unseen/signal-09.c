// Open-loop pitch search of a fixed-point speech coder, by normalized cross-correlation.
// sizes: frames=200 length=160 minlag=32 maxlag=288
// arguments: shorts(frames * length + maxlag, -16000, 16000), frames, length, minlag, maxlag, shorts(frames, 0, 0), shorts(frames, 0, 0)
#include <stdint.h>
#include <stdlib.h>

#define MAX_HISTORY 1024
#define MAC16(acc, a, b) ((acc) + (int32_t)(a) * (int32_t)(b))

static int32_t inner_product(const int16_t *a, const int16_t *b, int n) {
  int32_t sum = 0;
  while (n--) sum = MAC16(sum, *a++, *b++);
  return sum;
}

// Scales the samples to 11 bits, so that their correlations fit in 32.
static void normalize(int16_t *out, const int16_t *in, int n) {
  int peak = 0, shift = 0;
  for (int i = 0; i < n; i++)
    if (abs(in[i]) > peak) peak = abs(in[i]);
  while (peak >> shift > 2047) shift++;
  for (int i = 0; i < n; i++) out[i] = in[i] >> shift;
}

void kernel(const int16_t *speech, int frames, int length, int min_lag, int max_lag, int16_t *lags, int16_t *gains) {
  int16_t scaled[MAX_HISTORY];
  for (int f = 0; f < frames; f++, speech += length) {
    normalize(scaled, speech, max_lag + length);
    const int16_t *x = scaled + max_lag;
    int32_t energy = 1 + inner_product(x - min_lag, x - min_lag, length), best_corr = 0, best_energy = 1;
    int64_t best_square = 0;
    int best_lag = min_lag;
    for (int lag = min_lag; lag < max_lag; lag++) {
      int32_t corr = inner_product(x, x - lag, length);
      int64_t square = (int64_t)corr * corr >> 30;
      if (corr > 0 && square * best_energy > best_square * energy) {
        best_square = square;
        best_corr = corr;
        best_energy = energy;
        best_lag = lag;
      }
      energy += x[-lag - 1] * x[-lag - 1] - x[length - lag - 1] * x[length - lag - 1];
    }
    int64_t gain = ((int64_t)best_corr << 14) / best_energy;
    lags[f] = best_lag;
    gains[f] = gain > INT16_MAX ? INT16_MAX : gain;
  }
}
