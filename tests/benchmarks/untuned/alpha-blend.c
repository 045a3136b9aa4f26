// RGBA over RGBA.
// sizes: n=1000000
// arguments: n, bytes(4 * n, 256), bytes(4 * n, 256)
void kernel(int n, const unsigned char *src, unsigned char *dst) {
  for (int i = 0; i < n; i++) {
    unsigned alpha = src[4 * i + 3];
    for (int c = 0; c < 4; c++) dst[4 * i + c] = (src[4 * i + c] * alpha + dst[4 * i + c] * (255 - alpha) + 127) / 255;
  }
}
