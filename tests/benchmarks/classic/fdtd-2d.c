// Yee's scheme for Maxwell's equations in two dimensions, driven along one edge.
// sizes: steps=500 h=1000 w=1200
// arguments: steps, h, w, doubles(h * w), doubles(h * w), doubles(h * w), doubles(steps)
void kernel(int steps, int h, int w, double Ex[restrict h][w], double Ey[restrict h][w],
            double Hz[restrict h][w], double source[restrict steps]) {
  for (int t = 0; t < steps; t++) {
    for (int x = 0; x < w; x++)
      Ey[0][x] = source[t];
    for (int y = 1; y < h; y++)
      for (int x = 0; x < w; x++)
        Ey[y][x] -= 0.6 * (Hz[y][x] - Hz[y - 1][x]);
    for (int y = 0; y < h; y++)
      for (int x = 1; x < w; x++)
        Ex[y][x] -= 0.6 * (Hz[y][x] - Hz[y][x - 1]);
    for (int y = 0; y < h - 1; y++)
      for (int x = 0; x < w - 1; x++)
        Hz[y][x] -= 0.6 * (Ex[y][x + 1] - Ex[y][x] + Ey[y + 1][x] - Ey[y][x]);
  }
}
