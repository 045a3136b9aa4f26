// Measures UTF-8 text for a conversion to UTF-16, and widens the part that is ASCII.
// sizes: n=8000
// arguments: planted(prose(n), n - n / 4, 0xc3), n, shorts(n, 0, 0), longs(3, 0, 0)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct lengths { size_t ascii, characters, units; };

static inline bool is_continuation(unsigned char c) { return (c & 0xc0) == 0x80; }

static size_t ascii_prefix(const unsigned char *s, size_t length) {
  const unsigned char *p = s, *end = s + length;
  while (p < end && *p < 0x80) p++;
  return p - s;
}

void kernel(const char *text, size_t length, uint16_t *wide, struct lengths *out) {
  const unsigned char *s = (const unsigned char *)text;
  size_t characters = 0, pairs = 0;
  for (size_t i = 0; i < length; i++) {
    if (!is_continuation(s[i])) characters++;
    if (s[i] >= 0xf0) pairs++;
  }
  out->characters = characters;
  out->units = characters + pairs;
  out->ascii = ascii_prefix(s, length);
  for (size_t i = 0; i < out->ascii; i++)
    wide[i] = s[i];
}
