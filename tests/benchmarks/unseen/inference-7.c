// Linear attention: each head keeps a decaying matrix of keys times values, which its query reads.
// sizes: tokens=128 heads=12 size=64
// arguments: tokens, heads, size, floats_in(tokens * heads * size, -1, 1), floats_in(tokens * heads * size, -1, 1), floats_in(tokens * heads * size, -1, 1), floats_in(tokens * heads * size, 0.7, 0.99), floats(heads * size), floats(heads * size * size), floats(tokens * heads * size)
#include <string.h>

void kernel(int tokens, int heads, int size, const float *query, const float *key, const float *value,
            const float *decay, const float *bonus, float *state, float *out) {
  memset(out, 0, sizeof(float) * tokens * heads * size);
  for (int t = 0; t < tokens; t++)
    for (int h = 0; h < heads; h++) {
      int base = (t * heads + h) * size;
      for (int i = 0; i < size; i++) {
        float q = query[base + i], k = key[base + i], w = decay[base + i], u = bonus[h * size + i];
        float *row = state + (h * size + i) * size;
        for (int j = 0; j < size; j++) {
          float product = k * value[base + j];
          out[base + j] += q * (row[j] + u * product);
          row[j] = w * row[j] + product;
        }
      }
    }
}
