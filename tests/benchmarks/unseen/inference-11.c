// Normalizes each attention head by its root mean square and applies rotary position embeddings.
// sizes: tokens=384 heads=16 dim=128
// arguments: tokens, heads, dim, floats_in(tokens * heads * dim, -2, 2), floats_in(dim, 0.5, 1.5), permutation(tokens), floats_in(tokens * dim, -1, 1), floats(tokens * heads * dim)
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static void rms_norm(float *out, const float *x, const float *weight, int n) {
  double squares = 0.0;
  for (int i = 0; i < n; i++) squares += (double)(x[i] * x[i]);
  const float scale = 1.0f / sqrtf((float)(squares / n) + 1e-6f);
  for (int i = 0; i < n; i++) out[i] = x[i] * scale * weight[i];
}

// `angles` holds a cosine and a sine for each pair of features.
static void rotate_pairs(float *x, const float *angles, int n) {
  for (int i = 0; i < n; i += 2) {
    const float c = angles[i], s = angles[i + 1];
    const float a = x[i], b = x[i + 1];
    x[i] = a * c - b * s;
    x[i + 1] = a * s + b * c;
  }
}

void kernel(int tokens, int heads, int head_dim, const float *input, const float *weight, const int32_t *positions,
            const float *angles, float *output) {
  for (int t = 0; t < tokens; t++) {
    for (int h = 0; h < heads; h++) {
      size_t at = ((size_t)t * heads + h) * head_dim;
      rms_norm(output + at, input + at, weight, head_dim);
      rotate_pairs(output + at, angles + (size_t)positions[t] * head_dim, head_dim);
    }
  }
}
