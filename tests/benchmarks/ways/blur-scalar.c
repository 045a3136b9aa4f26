// A filter of five by five pixels, with a scalar accumulator.
// sizes: h=1200 w=1600
// arguments: h, w, floats((h + 4) * (w + 4)), floats(5 * 5), floats(h * w)
void kernel(int h, int w, float I[h + 4][w + 4], float F[5][5], float O[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = O[y][x];
      for (int u = 0; u < 5; u++)
        for (int v = 0; v < 5; v++)
          sum += F[u][v] * I[y + u][x + v];
      O[y][x] = sum;
    }
}
