// Sums a table over a text.
// sizes: n=8000
// arguments: prose(n), n, ints(256, 1, 20), zeros(1)
#include <stddef.h>

void kernel(const unsigned char *text, size_t n, const int *widths, int *result) {
  int width = 0;
  for (size_t i = 0; i < n; i++)
    width += widths[text[i]];
  *result = width;
}
