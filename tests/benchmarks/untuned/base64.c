// Encodes three bytes as four letters.
// sizes: n=1000000
// arguments: n, bytes(3 * n, 256), bytes(4 * n, 1)
static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void kernel(int n, const unsigned char *in, char *out) {
  for (const unsigned char *end = in + 3 * n; in != end; in += 3) {
    unsigned bits = in[0] << 16 | in[1] << 8 | in[2];
    *out++ = letters[bits >> 18];
    *out++ = letters[bits >> 12 & 63];
    *out++ = letters[bits >> 6 & 63];
    *out++ = letters[bits & 63];
  }
}
