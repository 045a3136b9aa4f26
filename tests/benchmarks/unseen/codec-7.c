// Halves a frame of interleaved chroma in both directions, into two planes with replicated borders.
// sizes: width=1920 height=1080 border=32
// arguments: bytes(8 * width * height, 256), 4 * width, bytes((width + 2 * border) * height, 0), bytes((width + 2 * border) * height, 0), width + 2 * border, width, height, border
#include <stdint.h>

static void extend_row(uint8_t *row, int width, int border) {
  for (int x = 0; x < border; x++) {
    row[-1 - x] = row[0];
    row[width + x] = row[width - 1];
  }
}

void kernel(const uint8_t *src, intptr_t src_stride, uint8_t *u, uint8_t *v, intptr_t dst_stride, int width,
            int height, int border) {
  for (int y = 0; y < height; y++) {
    const uint8_t *top = src + 2 * y * src_stride, *bottom = top + src_stride;
    uint8_t *row_u = u + y * dst_stride + border, *row_v = v + y * dst_stride + border;
    for (int x = 0; x < width; x++, top += 4, bottom += 4) {
      row_u[x] = (top[0] + top[2] + bottom[0] + bottom[2] + 2) >> 2;
      row_v[x] = (top[1] + top[3] + bottom[1] + bottom[3] + 2) >> 2;
    }
    extend_row(row_u, width, border);
    extend_row(row_v, width, border);
  }
}
