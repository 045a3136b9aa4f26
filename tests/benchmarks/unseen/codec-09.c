// Composites packed ARGB pixels over a background through an 8-bit coverage mask.
// sizes: width=800 height=600 stride=832
// arguments: ints(stride * height, -2147483647, 2147483647), stride, ints(width * height, -2147483647, 2147483647), bytes(width * height, 256), width, height
#include <stdint.h>

#define LOW_BYTES 0x00ff00ffu

// Multiplies the four channels by a / 255, two at a time.
static inline uint32_t scale_pixel(uint32_t p, uint32_t a) {
  uint32_t rb = (p & LOW_BYTES) * a + 0x00800080u;
  uint32_t ag = (p >> 8 & LOW_BYTES) * a + 0x00800080u;
  rb = (rb + (rb >> 8 & LOW_BYTES)) >> 8 & LOW_BYTES;
  ag = (ag + (ag >> 8 & LOW_BYTES)) & ~LOW_BYTES;
  return rb | ag;
}

static void blend_span(uint32_t *dst, const uint32_t *src, const uint8_t *mask, int length) {
  while (length--) {
    uint32_t s = *src++, coverage = *mask++;
    if (coverage) {
      uint32_t alpha = ((s >> 24) * coverage + 127) / 255;
      s |= 0xff000000u;
      if (alpha == 255) *dst = s;
      else *dst = scale_pixel(s, alpha) + scale_pixel(*dst, 255 - alpha);
    }
    dst++;
  }
}

void kernel(uint32_t *dst, int dst_stride, const uint32_t *src, const uint8_t *mask, int width, int height) {
  for (int y = 0; y < height; y++) {
    blend_span(dst, src, mask, width);
    dst += dst_stride;
    src += width;
    mask += width;
  }
}
