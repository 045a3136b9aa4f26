// Normalizes each channel of a batch of images by its own mean and variance.
// sizes: batch=8 channels=64 pixels=3136
// arguments: batch, channels, pixels, floats(batch * channels * pixels), floats(channels), floats(channels), floats(batch * channels * pixels)
#include <math.h>

void kernel(int batch, int channels, int pixels, const float *x, const float *gain,
            const float *bias, float *y) {
  for (int c = 0; c < channels; c++) {
    float mean = 0, variance = 0;
    for (int b = 0; b < batch; b++)
      for (int p = 0; p < pixels; p++) mean += x[(b * channels + c) * pixels + p];
    mean /= batch * pixels;
    for (int b = 0; b < batch; b++)
      for (int p = 0; p < pixels; p++) {
        float d = x[(b * channels + c) * pixels + p] - mean;
        variance += d * d;
      }
    float scale = gain[c] / sqrtf(variance / (batch * pixels) + 1e-5f);
    for (int b = 0; b < batch; b++)
      for (int p = 0; p < pixels; p++) {
        int at = (b * channels + c) * pixels + p;
        y[at] = (x[at] - mean) * scale + bias[c];
      }
  }
}
