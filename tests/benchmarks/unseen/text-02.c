// Measures and transcodes mostly ASCII UTF-16 to UTF-8, then checks the result and counts its code points.
// sizes: units=700000
// arguments: shorts(units, 32, 131), units, bytes(3 * units, 1), zeros(3)
#include <stddef.h>
#include <stdint.h>

#define IS_HIGH(c) (((c) & 0xfc00) == 0xd800)
#define IS_LOW(c) (((c) & 0xfc00) == 0xdc00)

static size_t utf8_bound(const uint16_t *s, size_t n) {
  size_t length = 0;
  for (size_t i = 0; i < n; i++) length += 1 + (s[i] > 0x7f) + (s[i] > 0x7ff);
  return length;
}

static size_t transcode(const uint16_t *s, const uint16_t *end, uint8_t *start) {
  uint8_t *out = start;
  while (s < end) {
    uint32_t c = *s++;
    if (c < 0x80) {
      *out++ = (uint8_t)c;
      continue;
    }
    if (c < 0x800) {
      *out++ = 0xc0 | c >> 6;
    } else {
      if (IS_HIGH(c) && s < end && IS_LOW(*s)) {
        c = 0x10000 + ((c & 0x3ff) << 10) + (*s++ & 0x3ff);
        *out++ = 0xf0 | c >> 18;
        *out++ = 0x80 | (c >> 12 & 0x3f);
      } else {
        if (IS_HIGH(c) || IS_LOW(c)) c = 0xfffd;
        *out++ = 0xe0 | c >> 12;
      }
      *out++ = 0x80 | (c >> 6 & 0x3f);
    }
    *out++ = 0x80 | (c & 0x3f);
  }
  return out - start;
}

// Returns -1 where the lead and continuation bytes do not match.
static int count_points(const uint8_t *s, size_t n) {
  int points = 0;
  for (size_t i = 0; i < n; points++) {
    uint8_t lead = s[i++];
    if (lead < 0x80) continue;
    if (lead < 0xc2 || lead > 0xf4) return -1;
    for (int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3; more; more--)
      if (i == n || (s[i++] & 0xc0) != 0x80) return -1;
  }
  return points;
}

void kernel(const uint16_t *text, size_t units, uint8_t *utf8, int *result) {
  result[0] = (int)utf8_bound(text, units);
  result[1] = (int)transcode(text, text + units, utf8);
  result[2] = count_points(utf8, result[1]);
}
