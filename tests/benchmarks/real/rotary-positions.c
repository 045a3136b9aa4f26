// Rotates pairs of features by angles from a table, in either of two layouts.
// sizes: tokens=8 heads=8 size=64
// arguments: tokens, heads, size, floats_in(tokens * size, -1, 1), floats(tokens * heads * size), floats(tokens * heads * size)
#include <stdbool.h>
#include <stddef.h>

struct tensor {
  char *data;
  size_t token_bytes, head_bytes;
};

static inline float *row(const struct tensor *t, int token, int head) {
  return (float *)(t->data + token * t->token_bytes + head * t->head_bytes);
}

static void rotate(const float *x, float *y, const float *angles, int size, bool by_halves) {
  for (int i = 0; i + 1 < size; i += 2) {
    const float cosine = angles[i], sine = angles[i + 1];
    const int first = by_halves ? i / 2 : i, second = by_halves ? first + size / 2 : i + 1;
    const float x0 = x[first], x1 = x[second];
    y[first] = x0 * cosine - x1 * sine;
    y[second] = x0 * sine + x1 * cosine;
  }
}

void kernel(int tokens, int heads, int size, const float *angles, void *from, void *to) {
  size_t head_bytes = size * sizeof(float);
  struct tensor in = {from, heads * head_bytes, head_bytes}, out = {to, heads * head_bytes, head_bytes};
  for (int t = 0; t < tokens; t++)
    for (int h = 0; h < heads; h++)
      rotate(row(&in, t, h), row(&out, t, h), angles + t * size, size, t & 1);
}
