// Decompresses sequences of literals and copies, where a copy may overlap the bytes it writes.
// sizes: count=30000
// arguments: prose(12 * count), bytes(count, 12), bytes_in(count, 4, 40), shorts(count, 1, 2000), count, bytes(52 * count, 0), 52 * count, longs(1, 0, 0)
#include <stddef.h>
#include <stdint.h>

void kernel(const uint8_t *literals, const uint8_t *literal_length, const uint8_t *copy_length,
            const uint16_t *distance, int count, uint8_t *out, size_t capacity, size_t *written) {
  uint8_t *next = out, *end = out + capacity;
  for (int s = 0; s < count; s++) {
    unsigned plain = literal_length[s], length = copy_length[s];
    if (plain + length > (size_t)(end - next)) break;
    while (plain--) *next++ = *literals++;
    if (distance[s] > next - out) continue;
    const uint8_t *from = next - distance[s];
    do *next++ = *from++;
    while (--length);
  }
  *written = next - out;
}
