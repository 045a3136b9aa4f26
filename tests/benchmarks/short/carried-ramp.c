// A fixed-point gain that grows by a step.
// sizes: n=4000
// arguments: n, shorts(n, -32768, 32768), shorts(n, 0, 0), (1 << 30) / n
#include <stdint.h>

void kernel(int n, const int16_t *in, int16_t *out, int step) {
  int gain = 0;
  for (int i = 0; i < n; i++, gain += step)
    out[i] = in[i] * (gain >> 15) >> 15;
}
