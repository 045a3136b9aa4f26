// A filter of five by five pixels, tiled by hand.
// sizes: h=1200 w=1600
// arguments: h, w, floats((h + 4) * (w + 4)), floats(5 * 5), floats(h * w)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void kernel(int h, int w, float I[h + 4][w + 4], float F[5][5], float O[h][w]) {
  for (int yy = 0; yy < h; yy += 64)
    for (int xx = 0; xx < w; xx += 64)
      for (int y = yy; y < MIN(yy + 64, h); y++)
        for (int x = xx; x < MIN(xx + 64, w); x++)
          for (int u = 0; u < 5; u++)
            for (int v = 0; v < 5; v++)
              O[y][x] += F[u][v] * I[y + u][x + v];
}
