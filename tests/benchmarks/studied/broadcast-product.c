// A tensor library's product of two tensors of four dimensions, where the second is repeated to the first's shape.
// sizes: length=64 heads=12 tokens=512 batch=8
// arguments: length, heads, tokens, batch, floats_in(length * heads * tokens * batch, -2, 2), floats(length * heads * batch), floats(length * heads * tokens * batch)
#include <stddef.h>
#include <stdint.h>

typedef struct { int64_t size[4]; size_t step[4]; char *data; } tensor;

static tensor view(float *data, int64_t a, int64_t b, int64_t c, int64_t d) {
  tensor t = {{a, b, c, d}, {sizeof(float)}, (char *)data};
  for (int i = 1; i < 4; i++) t.step[i] = t.step[i - 1] * t.size[i - 1];
  return t;
}

static inline float *row_at(const tensor *t, int64_t i, int64_t j, int64_t k) {
  return (float *)(t->data + i * t->step[1] + j * t->step[2] + k * t->step[3]);
}

static void multiply(const tensor *a, const tensor *b, const tensor *out) {
  int64_t plane = a->size[1] * a->size[2], rows = plane * a->size[3], run = b->size[0];
  for (int64_t r = 0; r < rows; r++) {
    int64_t k = r / plane, j = r % plane / a->size[1], i = r % a->size[1];
    const float *x = row_at(a, i, j, k), *y = row_at(b, i % b->size[1], j % b->size[2], k % b->size[3]);
    float *z = row_at(out, i, j, k);
    for (int64_t start = 0; start < a->size[0]; start += run)
      for (int64_t n = 0; n < run; n++) z[start + n] = x[start + n] * y[n];
  }
}

void kernel(int length, int heads, int tokens, int batch, float *values, float *factors, float *products) {
  tensor a = view(values, length, heads, tokens, batch), b = view(factors, length, heads, 1, batch);
  tensor out = view(products, length, heads, tokens, batch);
  multiply(&a, &b, &out);
}
