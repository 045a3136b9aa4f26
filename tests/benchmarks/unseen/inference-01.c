// Multiplies a matrix of 4-bit block-quantized weights by a vector of 8-bit block-quantized activations.
// sizes: rows=2048 cols=2048
// arguments: rows, cols, bytes(rows * cols / 2, 256), floats_in(rows * cols / 32, 0.002, 0.02), bytes(cols, 256), floats_in(cols / 32, 0.01, 0.05), floats(rows)
#include <stddef.h>
#include <stdint.h>

#define GROUP 32

static float dot_q4_q8(int n, const uint8_t *restrict w, const float *restrict w_scale, const int8_t *restrict x,
                       const float *restrict x_scale) {
  float total = 0.0f;
  for (int g = 0; g < n / GROUP; g++) {
    int sum = 0;
    for (int j = 0; j < GROUP / 2; j++) {
      int lo = (w[j] & 0x0f) - 8;
      int hi = (w[j] >> 4) - 8;
      sum += lo * x[j] + hi * x[j + GROUP / 2];
    }
    total += sum * w_scale[g] * x_scale[g];
    w += GROUP / 2;
    x += GROUP;
  }
  return total;
}

void kernel(int rows, int cols, const uint8_t *weights, const float *weight_scales, const int8_t *x,
            const float *x_scales, float *y) {
  for (int r = 0; r < rows; r++) {
    size_t first = (size_t)r * cols;
    y[r] = dot_q4_q8(cols, weights + first / 2, weight_scales + first / GROUP, x, x_scales);
  }
}
