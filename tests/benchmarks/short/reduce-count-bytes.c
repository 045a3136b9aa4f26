// Counts the lines of a text.
// sizes: n=16000
// arguments: prose(n), n, longs(1, 0, 0)
#include <stddef.h>

void kernel(const char *text, size_t length, size_t *lines) {
  size_t count = 0;
  for (size_t i = 0; i < length; i++)
    if (text[i] == '\n')
      count++;
  *lines = count;
}
