// Decodes a BC1 texture, whose 4x4 blocks hold two 5:6:5 colors and two bits for each pixel.
// sizes: width=1024 height=768
// arguments: bytes(width * height / 2, 256), width, height, zeros(width * height)
#include <stdint.h>

static inline uint32_t pack(int r, int g, int b) { return 0xff000000u | b << 16 | g << 8 | r; }

static void decode_block(const uint8_t *block, uint32_t *out, int stride) {
  int first = block[0] | block[1] << 8, second = block[2] | block[3] << 8;
  int r0 = (first >> 11) * 255 / 31, g0 = (first >> 5 & 63) * 255 / 63, b0 = (first & 31) * 255 / 31;
  int r1 = (second >> 11) * 255 / 31, g1 = (second >> 5 & 63) * 255 / 63, b1 = (second & 31) * 255 / 31;
  uint32_t colors[4] = {pack(r0, g0, b0), pack(r1, g1, b1), 0, 0};
  if (first > second) {
    colors[2] = pack((2 * r0 + r1) / 3, (2 * g0 + g1) / 3, (2 * b0 + b1) / 3);
    colors[3] = pack((r0 + 2 * r1) / 3, (g0 + 2 * g1) / 3, (b0 + 2 * b1) / 3);
  } else {
    colors[2] = pack((r0 + r1) / 2, (g0 + g1) / 2, (b0 + b1) / 2);
  }
  for (int y = 0; y < 4; y++, out += stride) {
    unsigned choices = block[4 + y];
    for (int x = 0; x < 4; x++, choices >>= 2) out[x] = colors[choices & 3];
  }
}

void kernel(const uint8_t *blocks, int width, int height, uint32_t *pixels) {
  for (int y = 0; y < height; y += 4)
    for (int x = 0; x < width; x += 4, blocks += 8) decode_block(blocks, pixels + y * width + x, width);
}
