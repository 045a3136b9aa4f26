// SHA-256 compression of the pages of a file, with the round constants and initial state as arguments.
// sizes: pages=80 page=4096
// arguments: bytes(pages * page, 256), pages, page, ints(64, -2147483647, 2147483647), ints(8, -2147483647, 2147483647), zeros(8 * pages)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define CHOOSE(x, y, z) ((z) ^ ((x) & ((y) ^ (z))))
#define MAJORITY(x, y, z) (((x) & (y)) | ((z) & ((x) | (y))))
#define ROUND(a, b, c, d, e, f, g, h, i) do { \
    uint32_t t = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + CHOOSE(e, f, g) + k[i] + w[i]; \
    d += t; \
    h = t + (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + MAJORITY(a, b, c); \
  } while (0)

static inline uint32_t load_be32(const uint8_t *p) {
  return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static void compress(uint32_t state[8], const uint8_t *block, const uint32_t *k) {
  uint32_t w[64];
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 16; i++) w[i] = load_be32(block + 4 * i);
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (ROTR(x, 7) ^ ROTR(x, 18) ^ x >> 3) + w[i - 7] + (ROTR(y, 17) ^ ROTR(y, 19) ^ y >> 10);
  }
  for (int i = 0; i < 64; i += 8) {
    ROUND(a, b, c, d, e, f, g, h, i);
    ROUND(h, a, b, c, d, e, f, g, i + 1);
    ROUND(g, h, a, b, c, d, e, f, i + 2);
    ROUND(f, g, h, a, b, c, d, e, i + 3);
    ROUND(e, f, g, h, a, b, c, d, i + 4);
    ROUND(d, e, f, g, h, a, b, c, i + 5);
    ROUND(c, d, e, f, g, h, a, b, i + 6);
    ROUND(b, c, d, e, f, g, h, a, i + 7);
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

void kernel(const uint8_t *data, int pages, size_t page_size, const uint32_t *constants, const uint32_t *initial,
            uint32_t *digests) {
  for (int p = 0; p < pages; p++, data += page_size, digests += 8) {
    memcpy(digests, initial, 8 * sizeof *digests);
    for (size_t at = 0; at + 64 <= page_size; at += 64) compress(digests, data + at, constants);
  }
}
