// Pools a quantized tensor whose channels are innermost, with windows that are cut at the border.
// sizes: side=16 depth=48
// arguments: side, depth, 3, 2, bytes(side * side * depth, 256), bytes(side * side * depth, 0), 5, 250
#include <stdint.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { TRANCHE = 64 };

void kernel(int side, int depth, int window, int step, const uint8_t *in, uint8_t *out, int lowest, int highest) {
  int out_side = (side + step - 1) / step;
  for (int oy = 0; oy < out_side; oy++)
    for (int ox = 0; ox < out_side; ox++) {
      int y0 = MAX(oy * step - 1, 0), y1 = MIN(oy * step - 1 + window, side);
      int x0 = MAX(ox * step - 1, 0), x1 = MIN(ox * step - 1 + window, side);
      int reciprocal = 65536 / ((y1 - y0) * (x1 - x0));
      for (int base = 0; base < depth; base += TRANCHE) {
        int count = MIN(depth - base, TRANCHE);
        uint16_t sum[TRANCHE];
        memset(sum, 0, count * sizeof sum[0]);
        for (int y = y0; y < y1; y++)
          for (int x = x0; x < x1; x++) {
            const uint8_t *p = in + (y * side + x) * depth + base;
            for (int c = 0; c < count; c++) sum[c] += p[c];
          }
        uint8_t *to = out + (oy * out_side + ox) * depth + base;
        for (int c = 0; c < count; c++) {
          int mean = (sum[c] * reciprocal + 32768) >> 16;
          to[c] = MIN(MAX(mean, lowest), highest);
        }
      }
    }
}
