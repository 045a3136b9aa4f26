// The rounded average of two predictions, plus a residual.
// sizes: w=1920 h=1080
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 256), shorts(w * h, -40, 40), bytes(w * h, 1)
void kernel(int w, int h, const unsigned char *p0, const unsigned char *p1, const short *residual, unsigned char *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int v = ((p0[y * w + x] + p1[y * w + x] + 1) >> 1) + residual[y * w + x];
      if (v < 0) v = 0;
      if (v > 255) v = 255;
      out[y * w + x] = v;
    }
}
