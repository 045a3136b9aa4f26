// Depthwise 3x3 convolution of a uint8 tensor in NHWC layout, with padding and requantization.
// sizes: side=56 channels=96
// arguments: side, side, channels, 1, bytes(side * side * channels, 256), 121, bytes(9 * channels, 256), 130, ints(channels, -4000, 4000), 1400000000, 39, 118, zeros(channels), bytes(side * side * channels, 1)
#include <stdint.h>
#include <string.h>

static void accumulate_tap(int32_t *acc, const uint8_t *in, const uint8_t *w, int channels, int16_t in_zero,
                           int16_t w_zero) {
  for (int c = 0; c < channels; c++) {
    int16_t value = in[c] - in_zero;
    int16_t weight = w[c] - w_zero;
    acc[c] += (int32_t)value * weight;
  }
}

void kernel(int height, int width, int channels, int stride, const uint8_t *input, int input_zero,
            const uint8_t *filter, int filter_zero, const int32_t *bias, int32_t multiplier, int shift,
            int output_zero, int32_t *acc, uint8_t *output) {
  int out_height = (height + stride - 1) / stride, out_width = (width + stride - 1) / stride;
  int64_t rounding = (int64_t)1 << (shift - 1);
  for (int oy = 0; oy < out_height; oy++) {
    for (int ox = 0; ox < out_width; ox++) {
      memcpy(acc, bias, channels * sizeof *acc);
      for (int ky = 0; ky < 3; ky++) {
        int iy = oy * stride + ky - 1;
        if (iy < 0 || iy >= height) continue;
        for (int kx = 0; kx < 3; kx++) {
          int ix = ox * stride + kx - 1;
          if (ix < 0 || ix >= width) continue;
          accumulate_tap(acc, input + (iy * width + ix) * channels, filter + (ky * 3 + kx) * channels, channels,
                         input_zero, filter_zero);
        }
      }
      for (int c = 0; c < channels; c++) {
        int32_t v = (int32_t)(((int64_t)acc[c] * multiplier + rounding) >> shift) + output_zero;
        *output++ = v < 0 ? 0 : v > 255 ? 255 : v;
      }
    }
  }
}
