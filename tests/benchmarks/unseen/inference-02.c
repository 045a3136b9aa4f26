// Pointwise int8 convolution with an input offset and per-channel fixed-point requantization.
// sizes: pixels=784 inputs=96 outputs=128
// arguments: pixels, inputs, outputs, bytes(pixels * inputs, 256), bytes(outputs * inputs, 256), ints(outputs, -9000, 9000), ints(outputs, 1073741824, 2147483647), ints(outputs, 9, 12), 7, -5, -128, 127, bytes(pixels * outputs, 1)
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int32_t multiply_q31(int32_t a, int32_t b) { return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31); }

// Rounds halves away from zero.
static inline int32_t rounding_shift(int32_t x, int shift) {
  int32_t mask = (1 << shift) - 1;
  return (x >> shift) + ((x & mask) > (mask >> 1) + (x < 0));
}

void kernel(int pixels, int in_channels, int out_channels, const int8_t *input, const int8_t *filter,
            const int32_t *bias, const int32_t *multiplier, const int32_t *shift, int32_t input_offset,
            int32_t output_offset, int32_t act_min, int32_t act_max, int8_t *output) {
  for (int p = 0; p < pixels; p++) {
    for (int oc = 0; oc < out_channels; oc++) {
      int32_t acc = bias ? bias[oc] : 0;
      for (int ic = 0; ic < in_channels; ic++) {
        int32_t value = input[p * in_channels + ic];
        int32_t weight = filter[oc * in_channels + ic];
        acc += weight * (value + input_offset);
      }
      acc = rounding_shift(multiply_q31(acc, multiplier[oc]), shift[oc]) + output_offset;
      acc = MAX(acc, act_min);
      acc = MIN(acc, act_max);
      output[p * out_channels + oc] = (int8_t)acc;
    }
  }
}
