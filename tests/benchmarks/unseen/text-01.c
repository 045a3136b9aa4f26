// Writes strings as a JSON array, escaping quotes, backslashes and control characters.
// sizes: strings=10000 longest=160
// arguments: prose(strings * longest), offsets(strings + 1, 4, longest), strings, bytes(2 * strings * longest, 1), zeros(1)
#include <stddef.h>
#include <string.h>

static const char escapes[256] = {
    'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'b', 't', 'n', 'u', 'f', 'r', 'u', 'u',
    'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u', 'u',
    ['"'] = '"', ['\\'] = '\\',
};

static char *write_string(char *out, const unsigned char *s, const unsigned char *end) {
  *out++ = '"';
  while (s < end) {
    const unsigned char *run = s;
    while (s < end && !escapes[*s]) s++;
    memcpy(out, run, s - run);
    out += s - run;
    if (s == end) break;
    unsigned char c = *s++;
    *out++ = '\\';
    *out++ = escapes[c];
    if (escapes[c] == 'u') {
      *out++ = '0';
      *out++ = '0';
      *out++ = "0123456789abcdef"[c >> 4];
      *out++ = "0123456789abcdef"[c & 15];
    }
  }
  *out++ = '"';
  return out;
}

void kernel(const unsigned char *pool, const int *starts, int strings, char *json, int *length) {
  char *out = json;
  *out++ = '[';
  for (int i = 0; i < strings; i++) {
    if (i) *out++ = ',';
    out = write_string(out, pool + starts[i], pool + starts[i + 1]);
  }
  *out++ = ']';
  *length = (int)(out - json);
}
