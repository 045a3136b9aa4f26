// Clips planar floating-point audio and interleaves it as 16-bit samples.
// sizes: n=1000000
// arguments: n, floats_in(n, -1.2, 1.2), floats_in(n, -1.2, 1.2), shorts(2 * n, 0, 1)
#include <stdint.h>

static int16_t to_sample(float value) {
  int scaled = (int)(value * 32768.0f);
  if (scaled > 32767) return 32767;
  if (scaled < -32768) return -32768;
  return (int16_t)scaled;
}

void kernel(int n, const float *left, const float *right, int16_t *pcm) {
  for (int i = 0; i < n; i++) {
    *pcm++ = to_sample(left[i]);
    *pcm++ = to_sample(right[i]);
  }
}
