// A fixed-point postfilter that adds three taps from one pitch period ago.
// sizes: frames=8 n=480
// arguments: frames, n, shorts(frames * n, -9000, 9000), ints(frames, 40, 500), shorts(2 * frames, 2000, 8000), shorts(512 + frames * n, -9000, 9000)
#include <stdint.h>

#define HISTORY 512
#define MULTIPLY_Q15(a, b) (((int32_t)(a) * (int32_t)(b)) >> 15)
#define SATURATE(x, limit) ((x) > (limit) ? (limit) : (x) < -(limit) ? -(limit) : (x))

struct taps { int16_t center, side; };

static void comb(int16_t *y, const int16_t *x, int n, int period, struct taps gain) {
  int16_t older = y[-period - 1], middle = y[-period];
  for (int i = 0; i < n; i++) {
    int16_t newer = y[i - period + 1];
    int32_t sum = x[i] + MULTIPLY_Q15(gain.center, middle) + MULTIPLY_Q15(gain.side, older + newer);
    y[i] = SATURATE(sum, 32767);
    older = middle;
    middle = newer;
  }
}

void kernel(int frames, int n, const int16_t *in, const int *periods, const struct taps *gains, int16_t *out) {
  for (int f = 0; f < frames; f++)
    comb(out + HISTORY + f * n, in + f * n, n, periods[f], gains[f]);
}
