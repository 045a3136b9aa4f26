// A separable blur of five taps that repeats the pixels at the edges.
// sizes: h=3000 w=3000
// arguments: h, w, floats(h * w), floats(5), floats(h * w), floats(h * w)
static int clamp(int value, int least, int most) {
  return value < least ? least : value > most ? most : value;
}

void kernel(int h, int w, float *in, float *tap, float *across, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int d = -2; d <= 2; d++) sum += tap[d + 2] * in[y * w + clamp(x + d, 0, w - 1)];
      across[y * w + x] = sum;
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int d = -2; d <= 2; d++) sum += tap[d + 2] * across[clamp(y + d, 0, h - 1) * w + x];
      out[y * w + x] = sum;
    }
}
