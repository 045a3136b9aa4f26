// Writes the coefficients of 4x4 blocks in zigzag order, as runs and levels in Exp-Golomb codes.
// sizes: blocks=12000
// arguments: shorts(16 * blocks, -2, 3), blocks, bytes(24 * blocks, 0), longs(1, 0, 0)
#include <stdint.h>

struct writer { uint8_t *next; uint64_t pending; int count; };

static const uint8_t zigzag[16] = {0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15};

static inline void put_code(struct writer *w, unsigned value) {
  int length = 1;
  for (unsigned rest = ++value; rest > 1; rest >>= 1) length += 2;
  w->pending = w->pending << length | value;
  for (w->count += length; w->count >= 8; w->count -= 8)
    *w->next++ = (uint8_t)(w->pending >> (w->count - 8));
}

void kernel(const int16_t *coefficients, int blocks, uint8_t *stream, int64_t *bits) {
  struct writer w = {stream, 0, 0};
  for (int b = 0; b < blocks; b++, coefficients += 16) {
    int last = 15, run = 0;
    while (last >= 0 && !coefficients[zigzag[last]]) last--;
    put_code(&w, last + 1);
    for (int i = 0; i <= last; i++) {
      int level = coefficients[zigzag[i]];
      if (!level) {
        run++;
        continue;
      }
      put_code(&w, run);
      put_code(&w, level > 0 ? 2 * level - 2 : -2 * level - 1);
      run = 0;
    }
  }
  if (w.count) *w.next = (uint8_t)(w.pending << (8 - w.count));
  *bits = 8 * (w.next - stream) + w.count;
}
