// A six-tap interpolation filter on bytes, as in H.264.
// sizes: w=1920 h=1080
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 1)
static inline unsigned char clip(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

void kernel(int w, int h, const unsigned char *src, unsigned char *dst) {
  for (int y = 0; y < h; y++, src += w, dst += w)
    for (int x = 2; x < w - 3; x++)
      dst[x] = clip((src[x - 2] - 5 * src[x - 1] + 20 * src[x] + 20 * src[x + 1] - 5 * src[x + 2] + src[x + 3] + 16) >> 5);
}
