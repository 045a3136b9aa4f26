// Adds up rows of a table of 16-bit floats, which are converted with integer operations.
// sizes: tokens=24 width=256 words=100
// arguments: tokens, width, ints(tokens, 0, words), shorts(words * width, 0, 0x4400), floats(tokens), floats(width)
#include <stdint.h>
#include <string.h>

typedef uint16_t half;

static inline float from_bits(uint32_t bits) {
  union { uint32_t bits; float value; } both = {bits};
  return both.value;
}

static inline float half_to_float(half h) {
  uint32_t sign = (uint32_t)(h & 0x8000) << 16, exponent = h >> 10 & 31, fraction = h & 1023;
  if (exponent == 0) return (sign ? -0x1p-24f : 0x1p-24f) * (int)fraction;
  if (exponent == 31) return from_bits(sign | 0x7f800000 | fraction << 13);
  return from_bits(sign | (exponent + 112) << 23 | fraction << 13);
}

void kernel(int tokens, int64_t width, const int32_t *ids, const half *table, const float *weight, float *out) {
  memset(out, 0, width * sizeof *out);
  for (int t = 0; t < tokens; t++) {
    const half *row = table + ids[t] * width;
    for (int64_t i = 0; i < width; i++)
      out[i] += weight[t] * half_to_float(row[i]);
  }
}
