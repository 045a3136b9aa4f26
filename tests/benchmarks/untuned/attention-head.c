// Causal attention of one head, with its softmax.
// sizes: n=512 d=64
// arguments: n, d, floats(n * d), floats(n * d), floats(n * d), floats(n), floats(n * d)
#include <math.h>

void kernel(int n, int d, const float *q, const float *k, const float *v, float *scores, float *out) {
  for (int t = 0; t < n; t++) {
    float most = -1e30f, sum = 0;
    for (int s = 0; s <= t; s++) {
      float dot = 0;
      for (int i = 0; i < d; i++) dot += q[t * d + i] * k[s * d + i];
      scores[s] = dot / 8;
      if (scores[s] > most) most = scores[s];
    }
    for (int s = 0; s <= t; s++) sum += scores[s] = expf(scores[s] - most);
    for (int i = 0; i < d; i++) out[t * d + i] = 0;
    for (int s = 0; s <= t; s++)
      for (int i = 0; i < d; i++) out[t * d + i] += scores[s] / sum * v[s * d + i];
  }
}
