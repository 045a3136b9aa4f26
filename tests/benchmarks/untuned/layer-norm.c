// Normalizes each row, and scales it.
// sizes: n=2000 d=768
// arguments: n, d, floats(n * d), floats(d), floats(d), floats(n * d)
#include <math.h>

void kernel(int n, int d, const float *in, const float *weight, const float *bias, float *out) {
  for (int t = 0; t < n; t++) {
    const float *x = in + t * d;
    float mean = 0, variance = 0;
    for (int i = 0; i < d; i++) mean += x[i];
    mean /= d;
    for (int i = 0; i < d; i++) variance += (x[i] - mean) * (x[i] - mean);
    float scale = 1.0f / sqrtf(variance / d + 1e-5f);
    for (int i = 0; i < d; i++) out[t * d + i] = (x[i] - mean) * scale * weight[i] + bias[i];
  }
}
