// The CRC-32, by slices of four bytes, and the Adler-32 of each member of an archive.
// sizes: members=64 longest=24000
// arguments: bytes(members * longest, 256), offsets(members + 1, 1000, longest), members, zeros(2 * members)
#include <stddef.h>
#include <stdint.h>

#define ADLER_MOD 65521
#define ADLER_RUN 5552  // the most bytes before the sums can overflow

static uint32_t crc_table[4][256];

static void make_tables(void) {
  for (uint32_t n = 0; n < 256; n++) {
    uint32_t c = n;
    for (int k = 0; k < 8; k++) c = c & 1 ? 0xedb88320u ^ c >> 1 : c >> 1;
    crc_table[0][n] = c;
  }
  for (int t = 1; t < 4; t++)
    for (int n = 0; n < 256; n++) crc_table[t][n] = crc_table[t - 1][n] >> 8 ^ crc_table[0][crc_table[t - 1][n] & 255];
}

static uint32_t crc32(const uint8_t *p, size_t n) {
  uint32_t crc = 0xffffffffu;
  for (; n >= 4; n -= 4, p += 4) {
    crc ^= p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
    crc = crc_table[3][crc & 255] ^ crc_table[2][crc >> 8 & 255] ^ crc_table[1][crc >> 16 & 255] ^ crc_table[0][crc >> 24];
  }
  while (n--) crc = crc >> 8 ^ crc_table[0][(crc ^ *p++) & 255];
  return ~crc;
}

static uint32_t adler32(const uint8_t *p, size_t n) {
  uint32_t a = 1, b = 0;
  while (n) {
    size_t run = n < ADLER_RUN ? n : ADLER_RUN;
    n -= run;
    do {
      a += *p++;
      b += a;
    } while (--run);
    a %= ADLER_MOD;
    b %= ADLER_MOD;
  }
  return b << 16 | a;
}

void kernel(const uint8_t *data, const int *starts, int members, uint32_t *sums) {
  make_tables();
  for (int m = 0; m < members; m++) {
    sums[2 * m] = crc32(data + starts[m], starts[m + 1] - starts[m]);
    sums[2 * m + 1] = adler32(data + starts[m], starts[m + 1] - starts[m]);
  }
}
