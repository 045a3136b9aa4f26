// A filter of five by five pixels, on flat arrays.
// sizes: h=1200 w=1600
// arguments: h, w, floats((h + 4) * (w + 4)), floats(5 * 5), floats(h * w)
void kernel(int h, int w, float *I, float *F, float *O) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int u = 0; u < 5; u++)
        for (int v = 0; v < 5; v++)
          O[y * w + x] += F[u * 5 + v] * I[(y + u) * (w + 4) + x + v];
}
