// Indexes a document: folds its case, splits it into words and counts them in an open-addressing hash table.
// sizes: length=200000 slots=65536
// arguments: prose(length), length, bytes(length, 1), zeros(4 * slots), slots, zeros(1)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint32_t hash, start, length, frequency;
} term_t;

static inline int is_word(unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c >= 0x80; }

static uint32_t fnv1a(const unsigned char *s, size_t n) {
  uint32_t hash = 2166136261u;
  while (n--) hash = (hash ^ *s++) * 16777619u;
  return hash;
}

void kernel(const unsigned char *text, size_t length, unsigned char *folded, uint32_t *storage, uint32_t slots,
            uint32_t *distinct) {
  term_t *table = (term_t *)storage;
  uint32_t used = 0;
  memset(table, 0, slots * sizeof *table);
  for (size_t i = 0; i < length; i++) folded[i] = text[i] >= 'A' && text[i] <= 'Z' ? text[i] + ('a' - 'A') : text[i];
  for (size_t i = 0; used < slots - 1;) {
    while (i < length && !is_word(folded[i])) i++;
    if (i == length) break;
    size_t start = i;
    while (i < length && is_word(folded[i])) i++;
    uint32_t n = (uint32_t)(i - start), hash = fnv1a(folded + start, n);
    for (uint32_t at = hash & (slots - 1);; at = (at + 1) & (slots - 1)) {
      term_t *term = &table[at];
      if (!term->frequency) {
        *term = (term_t){hash, (uint32_t)start, n, 1};
        used++;
        break;
      }
      if (term->hash == hash && term->length == n && !memcmp(folded + term->start, folded + start, n)) {
        term->frequency++;
        break;
      }
    }
  }
  *distinct = used;
}
