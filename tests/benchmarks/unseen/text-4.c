// Parses the decimal columns of fixed-width records, and marks the records with other characters.
// sizes: records=20000 columns=6 width=9
// arguments: bytes_in(records * (columns * width + 1), 48, 58.02), records, columns, width, longs(records * columns, 0, 0), bytes(records, 0)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static bool parse_number(const char *s, int width, int64_t *result) {
  int64_t value = 0;
  for (const char *end = s + width; s < end; s++) {
    if (*s < '0' || *s > '9') return false;
    value = 10 * value + (*s - '0');
  }
  *result = value;
  return true;
}

void kernel(const char *text, size_t records, int columns, int width, int64_t *table, uint8_t *is_bad) {
  for (size_t r = 0; r < records; r++) {
    for (int c = 0; c < columns; c++, text += width)
      if (!parse_number(text, width, &table[c * records + r])) is_bad[r] = 1;
    text++;
  }
}
