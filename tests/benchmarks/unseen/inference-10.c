// Weighted means of bags of rows from a half-precision embedding table.
// sizes: rows=16384 dim=64 bags=384 most=32
// arguments: bags, dim, shorts(rows * dim, 8192, 16384), offsets(bags + 1, 1, most), ints(bags * most, 0, rows), floats_in(bags * most, -1, 1), floats(bags * dim)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline float half_to_float(uint16_t h) {
  uint32_t sign = (uint32_t)(h & 0x8000) << 16, exponent = h >> 10 & 31, mantissa = h & 1023, bits;
  float f;
  if (exponent == 0) {
    f = mantissa * 0x1p-24f;
    return sign ? -f : f;
  }
  bits = sign | (exponent == 31 ? 255 : exponent + 112) << 23 | mantissa << 13;
  memcpy(&f, &bits, sizeof f);
  return f;
}

void kernel(int bags, int dim, const uint16_t *table, const int32_t *starts, const int32_t *indices,
            const float *weights, float *out) {
  for (int b = 0; b < bags; b++, out += dim) {
    int length = starts[b + 1] - starts[b];
    memset(out, 0, dim * sizeof *out);
    for (int i = starts[b]; i < starts[b + 1]; i++) {
      const uint16_t *row = table + (size_t)indices[i] * dim;
      float w = weights ? weights[i] : 1.0f;
      for (int j = 0; j < dim; j++) out[j] += w * half_to_float(row[j]);
    }
    if (length > 0) {
      float scale = 1.0f / length;
      for (int j = 0; j < dim; j++) out[j] *= scale;
    }
  }
}
