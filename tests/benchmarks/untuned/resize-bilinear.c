// Scales an image of floats down by two thirds.
// sizes: w=1500 h=900
// arguments: w, h, floats(w * h), floats(w * h)
void kernel(int w, int h, const float *src, float *dst) {
  int ow = w * 2 / 3 - 1, oh = h * 2 / 3 - 1;
  for (int y = 0; y < oh; y++) {
    float sy = y * 1.5f;
    int iy = (int)sy;
    float fy = sy - iy;
    for (int x = 0; x < ow; x++) {
      float sx = x * 1.5f;
      int ix = (int)sx;
      float fx = sx - ix;
      const float *p = src + iy * w + ix;
      dst[y * ow + x] = (1 - fy) * ((1 - fx) * p[0] + fx * p[1]) + fy * ((1 - fx) * p[w] + fx * p[w + 1]);
    }
  }
}
