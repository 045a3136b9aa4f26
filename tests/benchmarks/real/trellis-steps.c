// Add, compare and select for a convolutional code of 64 states, with soft symbols.
// sizes: steps=100
// arguments: steps, bytes(2 * steps, 256), bytes(64, 2), bytes(64 * steps, 0), shorts(64, 0, 0)
#include <stdint.h>
#include <string.h>

#define STATES 64
typedef uint16_t metric;

static void step(const metric *old, metric *new, const uint8_t expected[2][STATES / 2],
                 const uint8_t *symbols, uint8_t *decisions) {
  for (int s = 0; s < STATES / 2; s++) {
    metric cost = ((symbols[0] ^ (expected[0][s] * 255)) + (symbols[1] ^ (expected[1][s] * 255))) >> 3;
    metric stay0 = old[s] + cost, cross0 = old[s + STATES / 2] + (63 - cost);
    metric stay1 = old[s] + (63 - cost), cross1 = old[s + STATES / 2] + cost;
    decisions[2 * s] = cross0 < stay0;
    decisions[2 * s + 1] = cross1 < stay1;
    new[2 * s] = cross0 < stay0 ? cross0 : stay0;
    new[2 * s + 1] = cross1 < stay1 ? cross1 : stay1;
  }
}

void kernel(int steps, const uint8_t *symbols, const uint8_t expected[2][STATES / 2], uint8_t *decisions, metric *final) {
  metric buffers[2][STATES], *old = buffers[0], *new = buffers[1];
  for (int s = 0; s < STATES; s++) old[s] = s ? 500 : 0;
  for (int t = 0; t < steps; t++) {
    step(old, new, expected, symbols + 2 * t, decisions + STATES * t);
    metric *swapped = old;
    old = new;
    new = swapped;
  }
  memcpy(final, old, sizeof buffers[0]);
}
