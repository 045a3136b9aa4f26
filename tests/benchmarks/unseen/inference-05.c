// Grouped-query attention of one new token over a cache of keys and values.
// sizes: heads=16 kvheads=4 dim=64 tokens=1024
// arguments: heads, kvheads, dim, tokens, floats_in(heads * dim, -2, 2), floats_in(tokens * kvheads * dim, -2, 2), floats_in(tokens * kvheads * dim, -0.5, 1), floats(heads * tokens), floats(heads * dim)
#include <math.h>
#include <string.h>

static void softmax(float *x, int n) {
  float peak = x[0], sum = 0.0f;
  for (int i = 1; i < n; i++)
    if (x[i] > peak) peak = x[i];
  for (int i = 0; i < n; i++) {
    x[i] = expf(x[i] - peak);
    sum += x[i];
  }
  float inverse = 1.0f / sum;
  for (int i = 0; i < n; i++) x[i] *= inverse;
}

void kernel(int heads, int kv_heads, int head_dim, int tokens, const float *query, const float *keys,
            const float *values, float *scores, float *out) {
  int kv_dim = kv_heads * head_dim, group = heads / kv_heads;
  float scale = 1.0f / sqrtf((float)head_dim);
  for (int h = 0; h < heads; h++) {
    const float *q = query + h * head_dim;
    float *weight = scores + h * tokens, *o = out + h * head_dim;
    int base = h / group * head_dim;
    for (int t = 0; t < tokens; t++) {
      const float *k = keys + t * kv_dim + base;
      float dot = 0.0f;
      for (int i = 0; i < head_dim; i++) dot += q[i] * k[i];
      weight[t] = dot * scale;
    }
    softmax(weight, tokens);
    memset(o, 0, head_dim * sizeof *o);
    for (int t = 0; t < tokens; t++) {
      const float *v = values + t * kv_dim + base;
      for (int i = 0; i < head_dim; i++) o[i] += weight[t] * v[i];
    }
  }
}
