// Guesses whether files are text, and which line endings they have, from counts of their bytes.
// sizes: files=100
// arguments: prose(12000 * files), offsets(files + 1, 2000, 12000), files, zeros(5 * files), bytes(files, 0)
#include <stddef.h>

struct census { unsigned zeros, controls, high, newlines, crlfs; };

static struct census take_census(const unsigned char *s, size_t size) {
  struct census c = {0, 0, 0, 0, 0};
  for (size_t i = 0; i < size; i++) {
    unsigned char byte = s[i];
    if (byte == '\n') {
      c.newlines++;
      if (i > 0 && s[i - 1] == '\r') c.crlfs++;
    } else if (byte == 0) {
      c.zeros++;
    } else if (byte >= 0x80) {
      c.high++;
    } else if ((byte < ' ' && byte != '\t' && byte != '\r') || byte == 0x7f) {
      c.controls++;
    }
  }
  return c;
}

void kernel(const unsigned char *data, const int *start, int files, struct census *counts, char *is_text) {
  for (int f = 0; f < files; f++) {
    size_t size = start[f + 1] - start[f];
    counts[f] = take_census(data + start[f], size);
    is_text[f] = !counts[f].zeros && counts[f].controls <= size / 128;
  }
}
