// Prints digests in hexadecimal, and parses them again.
// sizes: count=150
// arguments: count, bytes(32 * count, 256), bytes(65 * count, 0), bytes(32 * count, 0), zeros(1)
#include <stdbool.h>
#include <stdint.h>

#define DIGEST_BYTES 32

static inline char digit(unsigned nibble) { return nibble < 10 ? '0' + nibble : 'a' + nibble - 10; }

static inline int value_of(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  c |= 0x20;
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  return -1;
}

static void print(char *text, const uint8_t *digest) {
  for (int i = 0; i < DIGEST_BYTES; i++) {
    *text++ = digit(digest[i] >> 4);
    *text++ = digit(digest[i] & 15);
  }
  *text = '\0';
}

static bool parse(uint8_t *digest, const char *text) {
  int seen = 0;
  for (int i = 0; i < DIGEST_BYTES; i++) {
    int high = value_of(text[2 * i]), low = value_of(text[2 * i + 1]);
    seen |= high | low;
    digest[i] = (uint8_t)(high * 16 + low);
  }
  return seen >= 0;
}

void kernel(int count, const uint8_t (*digests)[DIGEST_BYTES], char (*lines)[2 * DIGEST_BYTES + 1],
            uint8_t (*parsed)[DIGEST_BYTES], int *valid) {
  *valid = 0;
  for (int i = 0; i < count; i++) print(lines[i], digests[i]);
  for (int i = 0; i < count; i++) *valid += parse(parsed[i], lines[i]);
}
