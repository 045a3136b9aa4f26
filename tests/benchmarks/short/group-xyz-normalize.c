// Scales vectors to length 1.
// sizes: n=1000
// arguments: floats_in(3 * n, 0.1, 1), n
#include <math.h>

void kernel(float *v, int n) {
  for (float *end = v + 3 * n; v < end; v += 3) {
    float scale = 1 / sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    v[0] *= scale;
    v[1] *= scale;
    v[2] *= scale;
  }
}
