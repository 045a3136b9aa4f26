// Splits CSV text with quoted fields into records and fields, after counting its lines to size the index.
// sizes: length=500000
// arguments: prose(length), length, 44, 34, zeros(length / 8), zeros(length / 8), length / 8, zeros(3)
#include <stddef.h>
#include <stdint.h>

enum state { FIELD_START, IN_FIELD, IN_QUOTES, AFTER_QUOTE };

static size_t count_lines(const char *text, size_t length) {
  size_t lines = 0;
  for (const char *p = text; p != text + length; p++)
    if (*p == '\n') lines++;
  return lines;
}

void kernel(const char *text, size_t length, int delimiter, int quote, uint32_t *field_ends, uint32_t *record_ends,
            size_t capacity, uint32_t *totals) {
  enum state state = FIELD_START;
  size_t fields = 0, records = 0;
  totals[0] = (uint32_t)count_lines(text, length);
  if (totals[0] > capacity) return;
  for (size_t i = 0; i < length && fields < capacity; i++) {
    char c = text[i];
    switch (state) {
      case IN_QUOTES:
        if (c == quote) state = AFTER_QUOTE;
        break;
      case FIELD_START:
      case AFTER_QUOTE:
        if (c == quote) {
          state = IN_QUOTES;
          break;
        }
        state = IN_FIELD;
        // fall through
      case IN_FIELD:
        if (c == delimiter || c == '\n') {
          field_ends[fields++] = (uint32_t)i;
          if (c == '\n') record_ends[records++] = (uint32_t)fields;
          state = FIELD_START;
        }
        break;
    }
  }
  totals[1] = (uint32_t)fields;
  totals[2] = (uint32_t)records;
}
