// Table-driven Huffman decoding of four interleaved bit streams.
// sizes: symbols=131072
// arguments: bytes(4 * (symbols * 11 / 8 + 16), 256), symbols * 11 / 8 + 16, permutation(256), bytes(4 * symbols, 1), symbols
#include <stddef.h>
#include <stdint.h>

#define TABLE_BITS 11

typedef struct {
  uint8_t symbol, length;
} entry_t;

typedef struct {
  const uint8_t *next;
  uint64_t bits;
  int available;
} reader_t;

// How many codes have each length. They fill the table exactly.
static const uint8_t codes_of_length[TABLE_BITS + 1] = {0, 0, 0, 1, 4, 8, 8, 12, 16, 24, 32, 32};

static inline void refill(reader_t *r) {
  while (r->available <= 56) {
    r->bits |= (uint64_t)*r->next++ << (56 - r->available);
    r->available += 8;
  }
}

static inline uint8_t decode(reader_t *r, const entry_t *table) {
  entry_t e = table[r->bits >> (64 - TABLE_BITS)];
  r->bits <<= e.length;
  r->available -= e.length;
  return e.symbol;
}

void kernel(const uint8_t *input, size_t stream_bytes, const int *sorted_symbols, uint8_t *out, size_t per_stream) {
  entry_t table[1 << TABLE_BITS], *fill = table;
  reader_t readers[4];
  for (int length = 1; length <= TABLE_BITS; length++) {
    for (int c = 0; c < codes_of_length[length]; c++) {
      entry_t e = {(uint8_t)*sorted_symbols++, (uint8_t)length};
      for (int i = 0; i < 1 << (TABLE_BITS - length); i++) *fill++ = e;
    }
  }
  for (int s = 0; s < 4; s++) readers[s] = (reader_t){input + s * stream_bytes, 0, 0};
  for (size_t i = 0; i < per_stream; i += 4) {
    for (int s = 0; s < 4; s++) refill(&readers[s]);
    for (int k = 0; k < 4; k++)
      for (int s = 0; s < 4; s++) out[s * per_stream + i + k] = decode(&readers[s], table);
  }
}
