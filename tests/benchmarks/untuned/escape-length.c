// How long a text becomes as a JSON string, and how many lines it has.
// sizes: n=4000000
// arguments: n, prose(n), longs(2, 0, 1)
#include <stddef.h>

void kernel(int n, const char *text, size_t *totals) {
  size_t length = 2, lines = 1;
  for (const char *p = text; p != text + n; p++)
    switch (*p) {
      case '\n': lines++; /* fall through */
      case '"': case '\\': case '\t': length += 2; break;
      default: length += (unsigned char)*p < 32 ? 6 : 1;
    }
  totals[0] = length;
  totals[1] = lines;
}
