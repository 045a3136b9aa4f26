// Adds a residual, normalizes each token's features and applies GELU with a rational tanh.
// sizes: tokens=256 dim=768
// arguments: tokens, dim, floats_in(tokens * dim, -2, 2), floats_in(tokens * dim, -1, 1), floats_in(dim, 0.5, 1.5), floats_in(dim, -0.2, 0.2), 1e-5f, floats(tokens * dim)
#include <math.h>
#include <stddef.h>

static inline float fast_tanh(float x) {
  x = fminf(fmaxf(x, -4.9f), 4.9f);
  float x2 = x * x;
  float p = x * (135135.0f + x2 * (17325.0f + x2 * (378.0f + x2)));
  float q = 135135.0f + x2 * (62370.0f + x2 * (3150.0f + x2 * 28.0f));
  return p / q;
}

static inline float gelu(float x) { return 0.5f * x * (1.0f + fast_tanh(0.7978845608f * (x + 0.044715f * x * x * x))); }

void kernel(int tokens, int dim, const float *input, const float *residual, const float *gain, const float *bias,
            float epsilon, float *output) {
  for (int t = 0; t < tokens; t++) {
    const float *x = input + (size_t)t * dim, *r = residual + (size_t)t * dim;
    float *y = output + (size_t)t * dim;
    float mean = 0.0f, variance = 0.0f;
    for (int i = 0; i < dim; i++) {
      y[i] = x[i] + r[i];
      mean += y[i];
    }
    mean /= dim;
    for (int i = 0; i < dim; i++) variance += (y[i] - mean) * (y[i] - mean);
    float inverse = 1.0f / sqrtf(variance / dim + epsilon);
    for (int i = 0; i < dim; i++) y[i] = gelu((y[i] - mean) * inverse * gain[i] + bias[i]);
  }
}
