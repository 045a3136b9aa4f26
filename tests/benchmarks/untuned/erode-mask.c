// Keeps the darkest of each pixel's nine neighbours.
// sizes: h=1080 w=1920
// arguments: h, w, w, bytes(h * w, 256), bytes(h * w, 256)
void kernel(int h, int w, int stride, const unsigned char *from, unsigned char *to) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      unsigned char least = 255;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          unsigned char value = from[(y + dy) * stride + x + dx];
          if (value < least) least = value;
        }
      to[y * stride + x] = least;
    }
}
