// Shrinks an RGB image in two passes with precomputed fixed-point filter weights.
// sizes: width=640 height=400 outw=400 outh=250 taps=6
// arguments: bytes(3 * width * height, 256), width, height, bytes(3 * outw * height, 1), bytes(3 * outw * outh, 1), outw, outh, taps, shorts(taps * outw, -500, 5900), shorts(taps * outh, -500, 5900), zeros(3 * outw)
#include <stdint.h>

#define PRECISION 14
#define ROUND (1 << (PRECISION - 1))

static inline uint8_t to_byte(int32_t sum) {
  sum >>= PRECISION;
  if (sum < 0) return 0;
  if (sum > 255) return 255;
  return (uint8_t)sum;
}

static int first_tap(int position, int in_size, int out_size, int taps) {
  int first = (2 * position + 1) * in_size / (2 * out_size) - taps / 2;
  if (first < 0) first = 0;
  return first > in_size - taps ? in_size - taps : first;
}

void kernel(const uint8_t *src, int width, int height, uint8_t *tmp, uint8_t *dst, int out_width, int out_height,
            int taps, const int16_t *x_weights, const int16_t *y_weights, int32_t *scratch) {
  int pitch = 3 * out_width;
  for (int x = 0; x < out_width; x++) scratch[x] = 3 * first_tap(x, width, out_width, taps);
  for (int y = 0; y < height; y++) {
    uint8_t *out = tmp + y * pitch;
    for (int x = 0; x < out_width; x++) {
      const uint8_t *in = src + y * 3 * width + scratch[x];
      const int16_t *w = x_weights + x * taps;
      int32_t r = ROUND, g = ROUND, b = ROUND;
      for (int k = 0; k < taps; k++) {
        r += in[3 * k] * w[k];
        g += in[3 * k + 1] * w[k];
        b += in[3 * k + 2] * w[k];
      }
      *out++ = to_byte(r);
      *out++ = to_byte(g);
      *out++ = to_byte(b);
    }
  }
  for (int y = 0; y < out_height; y++, dst += pitch) {
    const uint8_t *in = tmp + first_tap(y, height, out_height, taps) * pitch;
    for (int i = 0; i < pitch; i++) scratch[i] = ROUND;
    for (int k = 0; k < taps; k++, in += pitch)
      for (int i = 0; i < pitch; i++) scratch[i] += in[i] * y_weights[y * taps + k];
    for (int i = 0; i < pitch; i++) dst[i] = to_byte(scratch[i]);
  }
}
