// Greedy LZ77 parsing with hash chains, as in a deflate compressor.
// sizes: length=65536
// arguments: prose(length), length, 8, zeros(32768), zeros(32768), shorts(length, 0, 0), bytes(length, 1), zeros(1)
#include <stdint.h>

#define HASH_BITS 15
#define WINDOW 32768
#define MIN_MATCH 3
#define MAX_MATCH 258

static inline int insert(int32_t *head, int32_t *chain, const uint8_t *data, int at) {
  uint32_t key = data[at] | data[at + 1] << 8 | data[at + 2] << 16;
  uint32_t hash = key * 2654435761u >> (32 - HASH_BITS);
  int previous = head[hash];
  chain[at & (WINDOW - 1)] = previous;
  head[hash] = at;
  return previous;
}

static inline int match_length(const uint8_t *a, const uint8_t *b, int limit) {
  int n = 0;
  while (n < limit && a[n] == b[n]) n++;
  return n;
}

void kernel(const uint8_t *data, int length, int max_tries, int32_t *head, int32_t *chain, uint16_t *distances,
            uint8_t *values, int *token_count) {
  int tokens = 0;
  for (int i = 0; i < 1 << HASH_BITS; i++) head[i] = -WINDOW;
  for (int at = 0; at < length; tokens++) {
    int best = MIN_MATCH - 1, distance = 0, limit = length - at < MAX_MATCH ? length - at : MAX_MATCH;
    if (limit >= MIN_MATCH) {
      int candidate = insert(head, chain, data, at);
      for (int tries = max_tries; tries && at - candidate < WINDOW && best < limit; tries--) {
        if (data[candidate + best] == data[at + best]) {
          int n = match_length(data + candidate, data + at, limit);
          if (n > best) best = n, distance = at - candidate;
        }
        candidate = chain[candidate & (WINDOW - 1)];
      }
    }
    distances[tokens] = (uint16_t)distance;
    if (distance) {
      values[tokens] = (uint8_t)(best - MIN_MATCH);
      for (int i = 1; i < best && at + i + MIN_MATCH <= length; i++) insert(head, chain, data, at + i);
      at += best;
    } else {
      values[tokens] = data[at++];
    }
  }
  *token_count = tokens;
}
