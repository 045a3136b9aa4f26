// In-loop deblocking of the vertical and horizontal 8x8 block edges of a luma plane.
// sizes: width=1280 height=720
// arguments: width, height, bytes_in(width * height, 112, 128), width, bytes(width * height / 16, 4), 25, 9
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static const uint8_t clip_of_strength[4] = {0, 1, 2, 4};

static inline int clip3(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

static inline void filter_edge(uint8_t *pix, ptrdiff_t across, ptrdiff_t along, int alpha, int beta,
                               const uint8_t *strength) {
  for (int part = 0; part < 2; part++) {
    if (!strength[part]) {
      pix += 4 * along;
      continue;
    }
    int tc0 = clip_of_strength[strength[part]];
    for (int i = 0; i < 4; i++, pix += along) {
      int p2 = pix[-3 * across], p1 = pix[-2 * across], p0 = pix[-across];
      int q0 = pix[0], q1 = pix[across], q2 = pix[2 * across];
      if (abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta) continue;
      int tc = tc0, mid = (p0 + q0 + 1) >> 1;
      if (abs(p2 - p0) < beta) {
        pix[-2 * across] = p1 + clip3((p2 + mid - 2 * p1) >> 1, -tc0, tc0);
        tc++;
      }
      if (abs(q2 - q0) < beta) {
        pix[across] = q1 + clip3((q2 + mid - 2 * q1) >> 1, -tc0, tc0);
        tc++;
      }
      int delta = clip3(((q0 - p0) * 4 + p1 - q1 + 4) >> 3, -tc, tc);
      pix[-across] = clip3(p0 + delta, 0, 255);
      pix[0] = clip3(q0 - delta, 0, 255);
    }
  }
}

void kernel(int width, int height, uint8_t *luma, ptrdiff_t stride, const uint8_t *strength, int alpha, int beta) {
  for (int y = 0; y < height; y += 8) {
    for (int x = 0; x < width; x += 8, strength += 4) {
      uint8_t *block = luma + y * stride + x;
      if (x) filter_edge(block, 1, stride, alpha, beta, strength);
      if (y) filter_edge(block, stride, 1, alpha, beta, strength + 2);
    }
  }
}
