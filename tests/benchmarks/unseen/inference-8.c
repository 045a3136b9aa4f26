// Distances from a query to product-quantized embeddings, through a table for each part of the vector.
// sizes: count=120000 parts=16 length=8
// arguments: floats_in(parts * length, -1, 1), floats_in(parts * 256 * length, -1, 1), parts, length, bytes(count * parts, 256), count, floats(parts * 256), floats(count)
#include <stddef.h>
#include <stdint.h>

#define ENTRIES 256

static float squared_distance(const float *a, const float *b, size_t n) {
  float sum = 0;
  for (size_t i = 0; i < n; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

void kernel(const float *query, const float *codebook, size_t parts, size_t length, const uint8_t *codes,
            size_t count, float *tables, float *distance) {
  for (size_t p = 0; p < parts; p++)
    for (size_t e = 0; e < ENTRIES; e++)
      tables[p * ENTRIES + e] = squared_distance(query + p * length, codebook + (p * ENTRIES + e) * length, length);
  for (size_t i = 0; i < count; i++) {
    const float *table = tables;
    float sum = 0;
    for (size_t p = 0; p < parts; p++, table += ENTRIES) sum += table[*codes++];
    distance[i] = sum;
  }
}
