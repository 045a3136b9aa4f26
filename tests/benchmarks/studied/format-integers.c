// Formats rows of integers as decimal text with tabs between them, as a database's export does.
// sizes: rows=12000 columns=6
// arguments: rows, columns, ints(rows * columns, -200000, 2000000), bytes(12 * rows * columns, 0), zeros(rows)
#include <stdint.h>

static char *put_integer(char *out, int32_t value) {
  char digits[10];
  int count = 0;
  uint32_t rest = value;
  if (value < 0) {
    *out++ = '-';
    rest = -rest;
  }
  do {
    digits[count++] = '0' + rest % 10;
    rest /= 10;
  } while (rest);
  while (count) *out++ = digits[--count];
  return out;
}

void kernel(int rows, int columns, const int32_t *table, char *text, int *row_end) {
  char *out = text;
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < columns; c++) {
      out = put_integer(out, *table++);
      *out++ = c + 1 < columns ? '\t' : '\n';
    }
    row_end[r] = out - text;
  }
}
