// Dot products of unsigned with signed bytes.
// sizes: rows=32 n=400
// arguments: rows, n, bytes(n, 256), bytes(rows * n, 256), zeros(rows)
#include <stdint.h>

void kernel(int rows, int n, const uint8_t *x, const int8_t *weights, int32_t *out) {
  for (int r = 0; r < rows; r++) {
    int32_t sum = 0;
    for (int i = 0; i < n; i++)
      sum += x[i] * weights[r * n + i];
    out[r] = sum;
  }
}
