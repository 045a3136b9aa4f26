// A padded convolution of 8-bit activations with the channels innermost, into 32-bit sums.
// sizes: side=28 depth=32 filters=32
// arguments: side, side, depth, filters, 3, 1, bytes(side * side * depth, 256), 121, bytes(filters * 9 * depth, 256), ints(filters, -5000, 5000), zeros(side * side * filters)
#include <stdint.h>

struct shape { int height, width, depth; };

static inline int at(const struct shape *s, int batch, int y, int x, int channel) {
  return ((batch * s->height + y) * s->width + x) * s->depth + channel;
}

void kernel(int height, int width, int depth, int filters, int size, int padding, const uint8_t *input,
            int32_t zero_point, const int8_t *weights, const int32_t *bias, int32_t *output) {
  struct shape in = {height, width, depth}, filter = {size, size, depth}, out = {height, width, filters};
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int f = 0; f < filters; f++) {
        int32_t sum = bias[f];
        for (int dy = 0; dy < size; dy++)
          for (int dx = 0; dx < size; dx++) {
            int in_y = y - padding + dy, in_x = x - padding + dx;
            if (in_y < 0 || in_y >= height || in_x < 0 || in_x >= width) continue;
            for (int c = 0; c < depth; c++)
              sum += (input[at(&in, 0, in_y, in_x, c)] - zero_point) * weights[at(&filter, f, dy, dx, c)];
          }
        output[at(&out, 0, y, x, f)] = sum > 0 ? sum : 0;
      }
}
