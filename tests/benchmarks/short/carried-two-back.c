// A filter whose last two inputs are scalars.
// sizes: n=3000
// arguments: floats(n), floats(n), n
#include <stddef.h>

void kernel(const float *in, float *out, size_t n) {
  float x1 = 0, x2 = 0;
  while (n--) {
    float x0 = *in++;
    *out++ = 0.25f * x0 + 0.5f * x1 + 0.25f * x2;
    x2 = x1;
    x1 = x0;
  }
}
