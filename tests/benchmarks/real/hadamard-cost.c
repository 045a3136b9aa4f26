// The cost of a prediction in a video encoder: the transformed differences of each 4 by 4 block.
// sizes: width=128 height=64
// arguments: bytes(width * height, 256), width, bytes((width + 32) * height, 256), width + 32, width, height, zeros(width * height / 16)
#include <stdint.h>
#include <stdlib.h>

typedef uint8_t pixel;

#define HADAMARD4(o0, o1, o2, o3, i0, i1, i2, i3) do { \
    int t0 = (i0) + (i1), t1 = (i0) - (i1), t2 = (i2) + (i3), t3 = (i2) - (i3); \
    o0 = t0 + t2; o1 = t1 + t3; o2 = t0 - t2; o3 = t1 - t3; \
  } while (0)

static int block_cost(const pixel *a, intptr_t a_stride, const pixel *b, intptr_t b_stride) {
  int16_t rows[4][4];
  for (int y = 0; y < 4; y++, a += a_stride, b += b_stride)
    HADAMARD4(rows[y][0], rows[y][1], rows[y][2], rows[y][3],
              a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]);
  int sum = 0;
  for (int x = 0; x < 4; x++) {
    int c0, c1, c2, c3;
    HADAMARD4(c0, c1, c2, c3, rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
    sum += abs(c0) + abs(c1) + abs(c2) + abs(c3);
  }
  return sum >> 1;
}

void kernel(const pixel *source, intptr_t source_stride, const pixel *guess, intptr_t guess_stride,
            int width, int height, int *cost) {
  for (int y = 0; y + 4 <= height; y += 4)
    for (int x = 0; x + 4 <= width; x += 4)
      *cost++ = block_cost(source + y * source_stride + x, source_stride,
                           guess + y * guess_stride + x, guess_stride);
}
