// Multiplies a matrix that is pruned to two weights of every four by a batch of 8-bit activations.
// sizes: rows=512 depth=768 batch=96
// arguments: rows, depth, batch, bytes(rows * depth / 2, 256), bytes(rows * depth / 4, 6), bytes(depth * batch, 256), ints(rows, -5000, 5000), zeros(rows * batch)
#include <stdint.h>

static const uint8_t kept[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

void kernel(int rows, int depth, int batch, const int8_t *weights, const uint8_t *patterns, const uint8_t *input,
            const int32_t *bias, int32_t *output) {
  for (int r = 0; r < rows; r++) {
    int32_t *sum = output + r * batch;
    for (int n = 0; n < batch; n++) sum[n] = bias[r];
    for (int k = 0; k < depth; k += 4, weights += 2) {
      const uint8_t *places = kept[*patterns++];
      const uint8_t *first = input + (k + places[0]) * batch, *second = input + (k + places[1]) * batch;
      for (int n = 0; n < batch; n++) sum[n] += weights[0] * first[n] + weights[1] * second[n];
    }
  }
}
