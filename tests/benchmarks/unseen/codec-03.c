// Chooses the intra prediction mode of each 8x8 block by the sum of absolute Hadamard-transformed differences.
// sizes: width=640 height=360 stride=672 blocks=3600
// arguments: width, height, bytes_in(stride * (height + 2), 60, 200), stride, bytes(blocks, 1), zeros(blocks)
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MODE_DC, MODE_V, MODE_H, MODE_PLANAR, NUM_MODES };

#define HADAMARD4(o0, o1, o2, o3, i0, i1, i2, i3) do { \
    int s01 = (i0) + (i1), d01 = (i0) - (i1), s23 = (i2) + (i3), d23 = (i2) - (i3); \
    o0 = s01 + s23; o1 = d01 + d23; o2 = s01 - s23; o3 = d01 - d23; \
  } while (0)

static int satd_4x4(const uint8_t *a, int a_stride, const uint8_t *b, int b_stride) {
  int t[4][4], sum = 0;
  for (int i = 0; i < 4; i++, a += a_stride, b += b_stride)
    HADAMARD4(t[i][0], t[i][1], t[i][2], t[i][3], a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]);
  for (int i = 0; i < 4; i++) {
    int c0, c1, c2, c3;
    HADAMARD4(c0, c1, c2, c3, t[0][i], t[1][i], t[2][i], t[3][i]);
    sum += abs(c0) + abs(c1) + abs(c2) + abs(c3);
  }
  return sum >> 1;
}

static void predict(uint8_t *dst, const uint8_t *src, int stride, int mode) {
  const uint8_t *top = src - stride, *left = src - 1;
  if (mode == MODE_DC) {
    int dc = 8;
    for (int i = 0; i < 8; i++) dc += top[i] + left[i * stride];
    memset(dst, dc >> 4, 64);
  } else if (mode == MODE_V) {
    for (int y = 0; y < 8; y++) memcpy(dst + 8 * y, top, 8);
  } else if (mode == MODE_H) {
    for (int y = 0; y < 8; y++) memset(dst + 8 * y, left[y * stride], 8);
  } else {
    for (int y = 0; y < 8; y++)
      for (int x = 0; x < 8; x++)
        dst[8 * y + x] = ((7 - x) * left[y * stride] + (x + 1) * top[8] + (7 - y) * top[x] +
                          (y + 1) * left[8 * stride] + 8) >> 4;
  }
}

void kernel(int width, int height, const uint8_t *frame, int stride, uint8_t *modes, int *costs) {
  uint8_t pred[64];
  for (int y = 0; y < height; y += 8) {
    for (int x = 0; x < width; x += 8) {
      const uint8_t *src = frame + (y + 1) * stride + x + 16;
      int best = 1 << 30, best_mode = 0;
      for (int mode = 0; mode < NUM_MODES; mode++) {
        predict(pred, src, stride, mode);
        int cost = satd_4x4(src, stride, pred, 8) + satd_4x4(src + 4, stride, pred + 4, 8) +
                   satd_4x4(src + 4 * stride, stride, pred + 32, 8) +
                   satd_4x4(src + 4 * stride + 4, stride, pred + 36, 8);
        if (cost < best) best = cost, best_mode = mode;
      }
      *modes++ = best_mode;
      *costs++ = best;
    }
  }
}
