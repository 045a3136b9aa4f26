// Layered offset min-sum decoding of a quasi-cyclic LDPC code.
// sizes: lift=384 layers=16 degree=8 columns=40
// arguments: lift, layers, degree, columns, 10, ints(layers * degree, 0, lift), bytes(columns * lift, 256), bytes(columns * lift, 1), bytes(layers * degree * lift, 1)
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LIFT 384
#define MAX_DEGREE 20
#define OFFSET 1

static inline int8_t saturate(int v) { return v > 127 ? 127 : v < -127 ? -127 : v; }

void kernel(int z, int layers, int degree, int columns, int iterations, const int *shifts, const int8_t *channel,
            int8_t *belief, int8_t *messages) {
  int8_t extrinsic[MAX_DEGREE][MAX_LIFT];
  uint8_t min1[MAX_LIFT], min2[MAX_LIFT], where[MAX_LIFT], sign[MAX_LIFT];
  for (int i = 0; i < columns * z; i++) belief[i] = channel[i] / 4;
  memset(messages, 0, layers * degree * z);
  while (iterations--) {
    for (int l = 0; l < layers; l++) {
      memset(min1, 127, z);
      memset(min2, 127, z);
      memset(where, 0, z);
      memset(sign, 0, z);
      for (int e = 0; e < degree; e++) {
        int shift = shifts[l * degree + e];
        const int8_t *node = belief + (3 * l + 5 * e) % columns * z, *message = messages + (l * degree + e) * z;
        int8_t *q = extrinsic[e];
        memcpy(q, node + shift, z - shift);
        memcpy(q + z - shift, node, shift);
        for (int i = 0; i < z; i++) {
          q[i] = saturate(q[i] - message[i]);
          uint8_t size = abs(q[i]);
          sign[i] ^= q[i] < 0;
          if (size < min1[i]) {
            min2[i] = min1[i];
            min1[i] = size;
            where[i] = e;
          } else if (size < min2[i]) {
            min2[i] = size;
          }
        }
      }
      for (int e = 0; e < degree; e++) {
        int shift = shifts[l * degree + e];
        int8_t *node = belief + (3 * l + 5 * e) % columns * z, *message = messages + (l * degree + e) * z;
        int8_t *q = extrinsic[e];
        for (int i = 0; i < z; i++) {
          int size = where[i] == e ? min2[i] : min1[i];
          size = size > OFFSET ? size - OFFSET : 0;
          message[i] = sign[i] ^ (q[i] < 0) ? -size : size;
          q[i] = saturate(q[i] + message[i]);
        }
        memcpy(node + shift, q, z - shift);
        memcpy(node, q + z - shift, shift);
      }
    }
  }
}
