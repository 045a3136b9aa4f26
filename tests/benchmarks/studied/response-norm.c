// Local response normalization: divides each activation by a power of the energy in the nearby channels.
// sizes: channels=256 area=4096
// arguments: channels, area, 5, 0.02, floats_in(channels * area, -4, 4), floats(channels * area), floats(area)
#include <math.h>

static void add_squares(int count, float factor, const float *x, float *sum) {
  for (int i = 0; i < count; i++) sum[i] += factor * x[i] * x[i];
}

void kernel(int channels, int area, int window, double alpha, const float *in, float *out, float *energy) {
  int half = window / 2;
  float factor = alpha / window;
  for (int i = 0; i < area; i++) energy[i] = 2;
  for (int c = 0; c < half; c++) add_squares(area, factor, in + c * area, energy);
  for (int c = 0; c < channels; c++) {
    if (c + half < channels) add_squares(area, factor, in + (c + half) * area, energy);
    if (c > half) add_squares(area, -factor, in + (c - half - 1) * area, energy);
    for (int i = 0; i < area; i++) {
      float root = sqrtf(energy[i]);
      out[c * area + i] = in[c * area + i] / (root * sqrtf(root));
    }
  }
}
