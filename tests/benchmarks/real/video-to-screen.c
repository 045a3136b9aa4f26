// Converts packed 4:2:2 video to 32-bit pixels in fixed point.
// sizes: width=320 height=16
// arguments: bytes(2 * width * height, 256), 2 * width, bytes(4 * width * height, 0), 4 * width, width, height
#include <stdint.h>

#define FIX(x) ((int)((x) * 4096 + 0.5))

static inline uint8_t saturate(int v) {
  v >>= 12;
  if ((unsigned)v > 255) return v < 0 ? 0 : 255;
  return (uint8_t)v;
}

static inline void put_pixel(uint8_t *out, int y, int u, int v) {
  int base = (y - 16) * FIX(1.164) + 2048;
  out[0] = saturate(base + u * FIX(2.017));
  out[1] = saturate(base - u * FIX(0.392) - v * FIX(0.813));
  out[2] = saturate(base + v * FIX(1.596));
  out[3] = 255;
}

void kernel(const uint8_t *video, int video_stride, uint8_t *screen, int screen_stride, int width, int height) {
  for (int row = 0; row < height; row++) {
    const uint8_t *in = video + row * video_stride;
    uint8_t *out = screen + row * screen_stride;
    for (int x = 0; x < width - 1; x += 2, in += 4, out += 8) {
      put_pixel(out, in[0], in[1] - 128, in[3] - 128);
      put_pixel(out + 4, in[2], in[1] - 128, in[3] - 128);
    }
  }
}
