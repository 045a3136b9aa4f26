// Max pooling of a float tensor in NCHW layout, with a window, stride and padding given at run time.
// sizes: side=112 channels=64
// arguments: channels, side, side, 3, 2, 1, floats_in(channels * side * side, -3, 3), floats(channels * side * side / 4)
#include <float.h>
#include <stddef.h>

static inline int imin(int a, int b) { return a < b ? a : b; }
static inline int imax(int a, int b) { return a > b ? a : b; }

void kernel(int channels, int height, int width, int window, int stride, int pad, const float *input, float *output) {
  const int out_height = (height + 2 * pad - window) / stride + 1;
  const int out_width = (width + 2 * pad - window) / stride + 1;
  for (int c = 0; c < channels; c++) {
    const float *plane = input + (size_t)c * height * width;
    for (int oy = 0; oy < out_height; oy++) {
      int top = imax(oy * stride - pad, 0), bottom = imin(oy * stride - pad + window, height);
      for (int ox = 0; ox < out_width; ox++) {
        int left = imax(ox * stride - pad, 0), right = imin(ox * stride - pad + window, width);
        float best = -FLT_MAX;
        for (int y = top; y < bottom; y++) {
          for (int x = left; x < right; x++) {
            float value = plane[y * width + x];
            if (value > best) best = value;
          }
        }
        output[ox] = best;
      }
      output += out_width;
    }
  }
}
