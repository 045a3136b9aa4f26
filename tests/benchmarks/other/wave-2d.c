// Leapfrog steps of the wave equation on flat grids, with a speed for each cell.
// sizes: steps=100 h=2000 w=2400
// arguments: steps, h, w, floats(h * w), floats(h * w), floats(h * w)
void kernel(int steps, int h, int w, const float *speed, float *u, float *v) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        v[y * w + x] += 0.2f * speed[y * w + x] *
                        (u[(y - 1) * w + x] + u[(y + 1) * w + x] + u[y * w + x - 1] +
                         u[y * w + x + 1] - 4 * u[y * w + x]);
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        u[y * w + x] += v[y * w + x];
  }
}
