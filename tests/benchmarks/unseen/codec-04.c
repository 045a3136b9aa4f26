// Dequantizes 8x8 blocks of JPEG coefficients and turns them into pixels with a fixed-point inverse DCT.
// sizes: width=1024 height=576
// arguments: width / 8, height / 8, shorts(width * height, -6, 7), shorts(64, 2, 24), bytes(width * height, 1), width
#include <stdint.h>

#define FIX(x) ((int32_t)((x) * 4096 + 0.5))
#define C1 FIX(0.980785280)
#define C2 FIX(0.923879533)
#define C3 FIX(0.831469612)
#define C4 FIX(0.707106781)
#define C5 FIX(0.555570233)
#define C6 FIX(0.382683432)
#define C7 FIX(0.195090322)

static inline uint8_t clamp_u8(int32_t v) {
  if ((uint32_t)v > 255) return v < 0 ? 0 : 255;
  return (uint8_t)v;
}

static inline void idct_1d(int32_t *v, int step, int shift) {
  int32_t x1 = v[step], x3 = v[3 * step], x5 = v[5 * step], x7 = v[7 * step], half = 1 << (shift - 1);
  int32_t p = C4 * (v[0] + v[4 * step]) + half, m = C4 * (v[0] - v[4 * step]) + half;
  int32_t r = C2 * v[2 * step] + C6 * v[6 * step], s = C6 * v[2 * step] - C2 * v[6 * step];
  int32_t e0 = p + r, e1 = m + s, e2 = m - s, e3 = p - r;
  int32_t o0 = C1 * x1 + C3 * x3 + C5 * x5 + C7 * x7;
  int32_t o1 = C3 * x1 - C7 * x3 - C1 * x5 - C5 * x7;
  int32_t o2 = C5 * x1 - C1 * x3 + C7 * x5 + C3 * x7;
  int32_t o3 = C7 * x1 - C5 * x3 + C3 * x5 - C1 * x7;
  v[0] = (e0 + o0) >> shift;
  v[7 * step] = (e0 - o0) >> shift;
  v[step] = (e1 + o1) >> shift;
  v[6 * step] = (e1 - o1) >> shift;
  v[2 * step] = (e2 + o2) >> shift;
  v[5 * step] = (e2 - o2) >> shift;
  v[3 * step] = (e3 + o3) >> shift;
  v[4 * step] = (e3 - o3) >> shift;
}

static void idct_block(uint8_t *out, int stride, const int16_t *coef, const uint16_t *quant) {
  int32_t work[64];
  for (int i = 0; i < 64; i++) work[i] = coef[i] * quant[i];
  for (int i = 0; i < 8; i++) idct_1d(work + i, 8, 11);
  for (int i = 0; i < 8; i++, out += stride) {
    int32_t *row = work + 8 * i;
    idct_1d(row, 1, 15);
    for (int j = 0; j < 8; j++) out[j] = clamp_u8(row[j] + 128);
  }
}

void kernel(int block_cols, int block_rows, const int16_t *coef, const uint16_t *quant, uint8_t *plane, int stride) {
  for (int by = 0; by < block_rows; by++)
    for (int bx = 0; bx < block_cols; bx++, coef += 64) idct_block(plane + 8 * (by * stride + bx), stride, coef, quant);
}
