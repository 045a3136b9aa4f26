// Converts a planar YUV 4:2:0 frame to interleaved BGRA with BT.709 coefficients.
// sizes: width=960 height=540
// arguments: bytes_in(width * height, 16, 236), width, bytes_in(width * height / 4, 80, 176), bytes_in(width * height / 4, 80, 176), width / 2, bytes(4 * width * height, 1), 4 * width, width, height
#include <stdint.h>

#define SHIFT 14
enum { Y_GAIN = 19077, V_TO_R = 29372, U_TO_G = 3494, V_TO_G = 8731, U_TO_B = 34610 };

static inline uint8_t descale(int v) {
  v >>= SHIFT;
  return (uint8_t)(v < 0 ? 0 : v > 255 ? 255 : v);
}

static inline void store_pixel(uint8_t *bgra, int y, int u, int v) {
  int luma = (y - 16) * Y_GAIN + (1 << (SHIFT - 1));
  bgra[0] = descale(luma + U_TO_B * u);
  bgra[1] = descale(luma - U_TO_G * u - V_TO_G * v);
  bgra[2] = descale(luma + V_TO_R * v);
  bgra[3] = 255;
}

static void convert_row(const uint8_t *y, const uint8_t *u, const uint8_t *v, uint8_t *dst, int width) {
  for (int x = 0; x < width - 1; x += 2) {
    int cb = *u++ - 128, cr = *v++ - 128;
    store_pixel(dst, y[0], cb, cr);
    store_pixel(dst + 4, y[1], cb, cr);
    y += 2;
    dst += 8;
  }
  if (width & 1) store_pixel(dst, y[0], u[0] - 128, v[0] - 128);
}

void kernel(const uint8_t *y, int y_stride, const uint8_t *u, const uint8_t *v, int uv_stride, uint8_t *dst,
            int dst_stride, int width, int height) {
  for (int row = 0; row < height; row++) {
    convert_row(y, u, v, dst, width);
    y += y_stride;
    dst += dst_stride;
    if (row & 1) {
      u += uv_stride;
      v += uv_stride;
    }
  }
}
