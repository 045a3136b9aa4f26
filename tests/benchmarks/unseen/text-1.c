// Finds the longest earlier match at each position of a text, through chains of hashes.
// sizes: n=60000
// arguments: prose(n), n, 8, shorts(1 << 14, 0, 0), shorts(n, 0, 0), bytes(n, 0), shorts(n, 0, 0)
#include <stdint.h>

#define HASH_BITS 14
#define MAX_MATCH 255

static inline unsigned hash(const uint8_t *p) {
  return (p[0] | p[1] << 8 | (uint32_t)p[2] << 16) * 2654435761u >> (32 - HASH_BITS);
}

static inline int common_length(const uint8_t *a, const uint8_t *b, int limit) {
  int length = 0;
  while (length < limit && a[length] == b[length]) length++;
  return length;
}

void kernel(const uint8_t *text, int n, int effort, uint16_t *head, uint16_t *chain, uint8_t *lengths,
            uint16_t *distances) {
  for (int i = 1; i + 3 <= n; i++) {
    unsigned h = hash(text + i);
    int best = 2, limit = n - i < MAX_MATCH ? n - i : MAX_MATCH;
    chain[i] = head[h];
    head[h] = i;
    for (int at = chain[i], tries = effort; at && tries && best < limit; at = chain[at], tries--) {
      if (text[at + best] != text[i + best]) continue;
      int length = common_length(text + at, text + i, limit);
      if (length > best) {
        lengths[i] = best = length;
        distances[i] = i - at;
      }
    }
  }
}
