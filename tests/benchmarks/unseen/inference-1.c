// The gated activation of a transformer's feed-forward layer, on rows that hold both projections.
// sizes: tokens=48 hidden=5632
// arguments: floats_in(2 * tokens * hidden, -6, 6), 8 * hidden, floats(tokens * hidden), 4 * hidden, tokens, hidden
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static inline float silu(float x) { return x / (1.0f + expf(-x)); }

static void gate_row(int n, float *out, const float *gate, const float *up) {
  for (int i = 0; i < n; i++) out[i] = silu(gate[i]) * up[i];
}

void kernel(const void *src, size_t src_row_bytes, void *dst, size_t dst_row_bytes, int64_t rows, int hidden) {
  for (int64_t r = 0; r < rows; r++) {
    const float *in = (const float *)((const char *)src + r * src_row_bytes);
    gate_row(hidden, (float *)((char *)dst + r * dst_row_bytes), in, in + hidden);
  }
}
