// Smooths the horizontal edges between blocks, where the step is small enough to be an artifact.
// sizes: width=256 height=64
// arguments: bytes_in(width * height, 100, 140), bytes(width * height, 0), width, width, height, bytes(width * height / 64 + 1, 5), 24, 14
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline int clip3(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static inline uint8_t clip_pixel(int v) { return v & ~255 ? (-v >> 31) & 255 : v; }

static void filter_edge(uint8_t *p, int stride, int alpha, int beta, int limit) {
  for (int x = 0; x < 16; x++, p++) {
    int p1 = p[-2 * stride], p0 = p[-stride], q0 = p[0], q1 = p[stride];
    if (abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta) continue;
    int delta = clip3(((q0 - p0) * 4 + (p1 - q1) + 4) >> 3, -limit, limit);
    p[-stride] = clip_pixel(p0 + delta);
    p[0] = clip_pixel(q0 - delta);
  }
}

void kernel(const uint8_t *decoded, uint8_t *frame, int stride, int width, int height,
            const uint8_t *strength, int alpha, int beta) {
  memcpy(frame, decoded, (size_t)stride * height);
  for (int y = 4; y + 2 <= height; y += 4)
    for (int x = 0; x + 16 <= width; x += 16) {
      int limit = *strength++;
      if (limit) filter_edge(frame + y * stride + x, stride, alpha, beta, limit);
    }
}
