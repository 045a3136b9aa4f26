// What a deflate compressor does when its window is full: rebases its chains, and hashes the new bytes.
// sizes: size=4096
// arguments: size, shorts(size, 0, 2 * size), shorts(size, 0, 0), prose(size + 2), shorts(size, 0, 0)
#include <stdint.h>
#include <string.h>

typedef uint16_t position;

struct compressor {
  unsigned window_size, hash_mask, hash_shift;
  position *chain;
  const unsigned char *window;
};

#define UPDATE_HASH(s, h, c) ((((h) << (s)->hash_shift) ^ (c)) & (s)->hash_mask)

static void slide(struct compressor *s) {
  unsigned remaining = s->window_size;
  position *p = s->chain + remaining;
  do {
    unsigned link = *--p;
    *p = (position)(link >= s->window_size ? link - s->window_size : 0);
  } while (--remaining);
}

static void hash_all(const struct compressor *s, uint16_t *hashes) {
  for (unsigned i = 0; i < s->window_size; i++) {
    unsigned h = UPDATE_HASH(s, s->window[i], s->window[i + 1]);
    hashes[i] = UPDATE_HASH(s, h, s->window[i + 2]);
  }
}

void kernel(unsigned size, const position *full, position *chain, const unsigned char *window, uint16_t *hashes) {
  struct compressor s = {size, 0x7fff, 5, chain, window};
  memcpy(chain, full, size * sizeof *chain);
  slide(&s);
  hash_all(&s, hashes);
}
