// Winograd's input transform for 3x3 convolutions: 4x4 tiles, two apart, go to sixteen matrices.
// sizes: channels=72 side=58
// arguments: floats_in(channels * side * side, -1, 1), channels, side, side, floats(4 * channels * (side - 2) * (side - 2))
#include <stddef.h>

static void transform_tile(const float *in, int stride, float *out, size_t matrix_size) {
  float t[4][4];
  for (int x = 0; x < 4; x++) {
    float a = in[x], b = in[stride + x], c = in[2 * stride + x], d = in[3 * stride + x];
    t[0][x] = a - c;
    t[1][x] = b + c;
    t[2][x] = c - b;
    t[3][x] = b - d;
  }
  for (int y = 0; y < 4; y++, out += 4 * matrix_size) {
    out[0] = t[y][0] - t[y][2];
    out[matrix_size] = t[y][1] + t[y][2];
    out[2 * matrix_size] = t[y][2] - t[y][1];
    out[3 * matrix_size] = t[y][1] - t[y][3];
  }
}

void kernel(const float *image, int channels, int height, int width, float *matrices) {
  int down = (height - 2) / 2, across = (width - 2) / 2;
  size_t matrix_size = (size_t)channels * down * across;
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < down; y++)
      for (int x = 0; x < across; x++)
        transform_tile(image + (c * height + 2 * y) * width + 2 * x, width,
                       matrices + (c * down + y) * across + x, matrix_size);
}
