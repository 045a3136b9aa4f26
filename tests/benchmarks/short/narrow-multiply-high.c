// A rounded product of Q15 numbers.
// sizes: n=4000
// arguments: n, shorts(n, -32767, 32768), shorts(n, 0, 32768), shorts(n, 0, 0)
#include <stdint.h>

void kernel(long n, const int16_t *restrict signal, const int16_t *restrict window, int16_t *restrict out) {
  for (long i = 0; i < n; i++)
    out[i] = (signal[i] * window[i] + 0x4000) >> 15;
}
