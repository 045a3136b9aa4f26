// One step of the Adam optimizer.
// sizes: n=1000000
// arguments: n, floats(n), floats(n), floats(n), floats(n)
#include <math.h>

void kernel(int n, float *params, const float *grads, float *m, float *v) {
  for (int i = 0; i < n; i++) {
    m[i] = 0.9f * m[i] + 0.1f * grads[i];
    v[i] = 0.999f * v[i] + 0.001f * grads[i] * grads[i];
    params[i] -= 0.001f * (m[i] / 0.5f / (sqrtf(v[i] / 0.3f) + 1e-8f) + 0.01f * params[i]);
  }
}
