// Soft-decision Viterbi decoding of a rate-1/2 convolutional code with 64 states.
// sizes: bits=48000
// arguments: bits, bytes(2 * bits, 256), bytes(64 * bits, 1), bytes(bits / 8, 1)
#include <stdint.h>
#include <string.h>

#define STATES 64
#define POLY_A 0x6d
#define POLY_B 0x4f

static int parity(unsigned x) {
  x ^= x >> 4;
  x ^= x >> 2;
  return (x ^ x >> 1) & 1;
}

void kernel(int bits, const uint8_t *symbols, uint8_t *decisions, uint8_t *decoded) {
  uint8_t expected[2][STATES / 2];
  uint16_t metrics[2][STATES], *old = metrics[0], *cur = metrics[1];
  for (int s = 0; s < STATES / 2; s++) {
    expected[0][s] = parity(2 * s & POLY_A) ? 255 : 0;
    expected[1][s] = parity(2 * s & POLY_B) ? 255 : 0;
  }
  for (int s = 0; s < STATES; s++) old[s] = s ? 1000 : 0;
  for (int t = 0; t < bits; t++) {
    uint8_t a = symbols[2 * t], b = symbols[2 * t + 1], *d = decisions + t * STATES;
    for (int s = 0; s < STATES / 2; s++) {
      uint16_t cost = (expected[0][s] ^ a) + (expected[1][s] ^ b), other = 510 - cost;
      uint16_t m0 = old[s] + cost, m1 = old[s + STATES / 2] + other;
      uint16_t m2 = old[s] + other, m3 = old[s + STATES / 2] + cost;
      d[2 * s] = m1 < m0;
      d[2 * s + 1] = m3 < m2;
      cur[2 * s] = m1 < m0 ? m1 : m0;
      cur[2 * s + 1] = m3 < m2 ? m3 : m2;
    }
    if (cur[0] > 50000) {
      uint16_t least = cur[0];
      for (int s = 1; s < STATES; s++)
        if (cur[s] < least) least = cur[s];
      for (int s = 0; s < STATES; s++) cur[s] -= least;
    }
    uint16_t *swap = old;
    old = cur;
    cur = swap;
  }
  memset(decoded, 0, (bits + 7) / 8);
  unsigned state = 0;
  for (int t = bits - 1; t >= 0; t--) {
    decoded[t >> 3] |= (state & 1) << (7 - (t & 7));
    state = state >> 1 | decisions[t * STATES + state] << 5;
  }
}
