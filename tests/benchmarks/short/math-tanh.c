// A soft clipper.
// sizes: n=1500
// arguments: floats_in(n, -1, 1), floats(n), n, 2.5f
#include <math.h>

void kernel(const float *in, float *out, int n, float drive) {
  while (n--)
    *out++ = tanhf(drive * *in++);
}
