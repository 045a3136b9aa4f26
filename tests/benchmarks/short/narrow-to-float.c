// Converts samples to floats.
// sizes: n=4000
// arguments: shorts(n, -32768, 32768), floats(n), n
#include <stddef.h>
#include <stdint.h>

void kernel(const int16_t *in, float *out, size_t n) {
  for (const int16_t *end = in + n; in != end; in++, out++)
    *out = *in * (1.0f / 32768);
}
