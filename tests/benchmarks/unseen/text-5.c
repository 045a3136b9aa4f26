// Splits a file into lines and hashes each without its trailing blanks, as a diff does first.
// sizes: n=700000
// arguments: prose(n), n, zeros(3 * (n / 16)), n / 16, zeros(1)
#include <stddef.h>
#include <stdint.h>

struct line { uint32_t start, length, hash; };

static uint32_t hash_bytes(const char *p, const char *end) {
  uint32_t hash = 5381;
  while (p < end) hash = 33 * hash + (unsigned char)*p++;
  return hash;
}

void kernel(const char *text, size_t size, struct line *lines, int capacity, int *count) {
  const char *p = text, *end = text + size;
  int n = 0;
  for (; p < end && n < capacity; n++) {
    const char *start = p;
    while (p < end && *p != '\n') p++;
    const char *last = p;
    while (last > start && (last[-1] == ' ' || last[-1] == '\t')) last--;
    lines[n].start = start - text;
    lines[n].length = last - start;
    lines[n].hash = hash_bytes(start, last);
    if (p < end) p++;
  }
  *count = n;
}
