// Fully connected float layer: a register-tiled product with packed weights, a bias and a clamp.
// sizes: batch=128 depth=256 units=256
// arguments: batch, units, depth, floats_in(batch * depth, -1, 1), depth, floats_in(units * (depth + 1), -0.3, 0.3), floats(batch * units), units, 0.0f, 6.0f
#include <stddef.h>

#define MR 4
#define NR 16

// A panel of weights is NR biases, then NR weights for each step of the depth.
static void gemm_tile(size_t depth, const float *restrict a, size_t lda, const float *restrict w, float *restrict c,
                      size_t ldc, float lo, float hi) {
  float acc[MR][NR];
  for (int i = 0; i < MR; i++)
    for (int j = 0; j < NR; j++) acc[i][j] = w[j];
  w += NR;
  for (size_t k = 0; k < depth; k++, w += NR) {
    for (int i = 0; i < MR; i++) {
      const float value = a[i * lda + k];
      for (int j = 0; j < NR; j++) acc[i][j] += value * w[j];
    }
  }
  for (int i = 0; i < MR; i++) {
    for (int j = 0; j < NR; j++) {
      float v = acc[i][j] < lo ? lo : acc[i][j];
      c[i * ldc + j] = v > hi ? hi : v;
    }
  }
}

void kernel(size_t m, size_t n, size_t depth, const float *a, size_t lda, const float *packed, float *c, size_t ldc,
            float lo, float hi) {
  for (size_t j = 0; j < n; j += NR)
    for (size_t i = 0; i < m; i += MR)
      gemm_tile(depth, a + i * lda, lda, packed + j * (depth + 1), c + i * ldc + j, ldc, lo, hi);
}
