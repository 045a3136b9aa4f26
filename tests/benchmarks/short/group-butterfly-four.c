// Two stages of butterflies on groups of four shorts.
// sizes: n=1000
// arguments: n, shorts(4 * n, -4000, 4000), shorts(4 * n, 0, 0)
#include <stdint.h>

void kernel(int n, const int16_t (*restrict in)[4], int16_t (*restrict out)[4]) {
  for (int i = 0; i < n; i++) {
    int s0 = in[i][0] + in[i][1], d0 = in[i][0] - in[i][1];
    int s1 = in[i][2] + in[i][3], d1 = in[i][2] - in[i][3];
    out[i][0] = s0 + s1;
    out[i][1] = d0 + d1;
    out[i][2] = s0 - s1;
    out[i][3] = d0 - d1;
  }
}
