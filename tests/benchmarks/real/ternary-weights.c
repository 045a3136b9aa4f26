// A layer whose weights are -1, 0 or 1, four to a byte, on 8-bit activations.
// sizes: rows=48 blocks=8
// arguments: rows, blocks, bytes(32 * rows * blocks, 256), bytes(128 * blocks, 256), floats(blocks), floats(rows)
#include <stdint.h>

#define BLOCK 128

typedef struct { uint8_t codes[BLOCK / 4]; } weight_block;
typedef struct { int8_t values[BLOCK]; } input_block;

static float dot(int blocks, const weight_block *w, const input_block *x, const float *scale) {
  float total = 0;
  for (int b = 0; b < blocks; b++) {
    int32_t sum = 0;
    for (int plane = 0; plane < 4; plane++)
      for (int k = 0; k < BLOCK / 4; k++) {
        int code = (w[b].codes[k] >> (2 * plane)) & 3;
        sum += x[b].values[plane * (BLOCK / 4) + k] * ((code & 1) - (code >> 1));
      }
    total += scale[b] * (float)sum;
  }
  return total;
}

void kernel(int rows, int blocks, const weight_block *weights, const input_block *input,
            const float *scale, float *out) {
  for (int r = 0; r < rows; r++)
    out[r] = dot(blocks, weights + r * blocks, input, scale);
}
