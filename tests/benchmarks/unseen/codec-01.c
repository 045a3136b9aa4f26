// Motion compensation of 16x16 luma blocks at half-sample positions, with a separable six-tap filter.
// sizes: width=1920 height=1088 stride=1984 blocks=8160
// arguments: width, height, bytes(stride * (height + 64), 256), stride, bytes(width * height, 1), width, shorts(2 * blocks, -40, 40)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PAD 32
#define TAP6(p, d) ((p)[-2 * (d)] + (p)[3 * (d)] - 5 * ((p)[-(d)] + (p)[2 * (d)]) + 20 * ((p)[0] + (p)[d]))

static inline uint8_t clip_pixel(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

static void put_1d(uint8_t *dst, ptrdiff_t dst_stride, const uint8_t *src, ptrdiff_t src_stride, ptrdiff_t step) {
  for (int y = 0; y < 16; y++) {
    for (int x = 0; x < 16; x++) dst[x] = clip_pixel((TAP6(src + x, step) + 16) >> 5);
    dst += dst_stride;
    src += src_stride;
  }
}

static void put_2d(uint8_t *dst, ptrdiff_t dst_stride, const uint8_t *src, ptrdiff_t src_stride) {
  int16_t tmp[21 * 16], *t = tmp;
  src -= 2 * src_stride;
  for (int y = 0; y < 21; y++, t += 16, src += src_stride)
    for (int x = 0; x < 16; x++) t[x] = TAP6(src + x, 1);
  t = tmp + 2 * 16;
  for (int y = 0; y < 16; y++, t += 16, dst += dst_stride)
    for (int x = 0; x < 16; x++) dst[x] = clip_pixel((TAP6(t + x, 16) + 512) >> 10);
}

void kernel(int width, int height, const uint8_t *ref, ptrdiff_t ref_stride, uint8_t *pred, ptrdiff_t pred_stride,
            const int16_t *mv) {
  ref += PAD * ref_stride + PAD;
  for (int y = 0; y < height; y += 16) {
    for (int x = 0; x < width; x += 16, mv += 2) {
      const uint8_t *src = ref + (y + (mv[1] >> 1)) * ref_stride + x + (mv[0] >> 1);
      uint8_t *dst = pred + y * pred_stride + x;
      switch ((mv[0] & 1) | (mv[1] & 1) << 1) {
        case 0:
          for (int i = 0; i < 16; i++) memcpy(dst + i * pred_stride, src + i * ref_stride, 16);
          break;
        case 1: put_1d(dst, pred_stride, src, ref_stride, 1); break;
        case 2: put_1d(dst, pred_stride, src, ref_stride, ref_stride); break;
        default: put_2d(dst, pred_stride, src, ref_stride); break;
      }
    }
  }
}
