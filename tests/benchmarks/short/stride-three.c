// A stride that is 3 at run time.
// sizes: n=2000
// arguments: n, floats(3 * n), 3, floats(n)
#include <stddef.h>

void kernel(size_t n, const float *restrict in, size_t stride, float *restrict out) {
  for (size_t i = 0; i < n; i++)
    out[i] = in[i * stride] * in[i * stride] + 1;
}
