// Encodes an attachment as Base64 in lines of 76 characters.
// sizes: length=2000001
// arguments: bytes(length, 256), length, 57, bytes(length / 57 * 78 + 80, 1), zeros(1)
#include <stddef.h>
#include <stdint.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static char *encode(char *out, const uint8_t *in, size_t n) {
  for (; n >= 3; n -= 3, in += 3, out += 4) {
    uint32_t group = (uint32_t)in[0] << 16 | in[1] << 8 | in[2];
    out[0] = alphabet[group >> 18];
    out[1] = alphabet[group >> 12 & 63];
    out[2] = alphabet[group >> 6 & 63];
    out[3] = alphabet[group & 63];
  }
  if (n) {
    uint32_t group = (uint32_t)in[0] << 16 | (n == 2 ? in[1] << 8 : 0);
    *out++ = alphabet[group >> 18];
    *out++ = alphabet[group >> 12 & 63];
    *out++ = n == 2 ? alphabet[group >> 6 & 63] : '=';
    *out++ = '=';
  }
  return out;
}

void kernel(const uint8_t *data, size_t length, size_t bytes_per_line, char *text, int *written) {
  char *out = text;
  while (length) {
    size_t n = length < bytes_per_line ? length : bytes_per_line;
    out = encode(out, data, n);
    *out++ = '\r';
    *out++ = '\n';
    data += n;
    length -= n;
  }
  *written = (int)(out - text);
}
