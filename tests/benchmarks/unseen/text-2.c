// The CRC-32 of each page of a file, four bytes at a time, with tables that it builds first.
// sizes: pages=250 length=4094
// arguments: prose(pages * length), pages, length, zeros(4 * 256), zeros(pages)
#include <stddef.h>
#include <stdint.h>

static void build_tables(uint32_t table[4][256]) {
  for (uint32_t i = 0; i < 256; i++) {
    uint32_t crc = i;
    for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320u : crc >> 1;
    table[0][i] = crc;
  }
  for (int k = 1; k < 4; k++)
    for (int i = 0; i < 256; i++) table[k][i] = table[k - 1][i] >> 8 ^ table[0][table[k - 1][i] & 255];
}

static uint32_t checksum(uint32_t table[4][256], const unsigned char *p, size_t length) {
  uint32_t crc = 0xffffffffu;
  for (; length >= 4; length -= 4, p += 4) {
    crc ^= p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;
    crc = table[3][crc & 255] ^ table[2][crc >> 8 & 255] ^ table[1][crc >> 16 & 255] ^ table[0][crc >> 24];
  }
  while (length--) crc = crc >> 8 ^ table[0][(crc ^ *p++) & 255];
  return ~crc;
}

void kernel(const unsigned char *file, size_t pages, size_t length, uint32_t table[4][256], uint32_t *sums) {
  build_tables(table);
  for (size_t i = 0; i < pages; i++) sums[i] = checksum(table, file + i * length, length);
}
