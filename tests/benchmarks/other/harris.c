// Harris's corner response: gradients, their products, box sums, and a determinant.
// sizes: h=2000 w=3000
// arguments: h, w, floats(h * w), floats(h * w), floats(h * w), floats(h * w), floats(h * w), floats(h * w), floats(h * w)
#define BOX(P)                                          \
  (P[y - 1][x - 1] + P[y - 1][x] + P[y - 1][x + 1] +    \
   P[y][x - 1] + P[y][x] + P[y][x + 1] +                \
   P[y + 1][x - 1] + P[y + 1][x] + P[y + 1][x + 1])

void kernel(int h, int w, float in[h][w], float gx[h][w], float gy[h][w], float xx[h][w],
            float xy[h][w], float yy[h][w], float out[h][w]) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      gx[y][x] = (in[y - 1][x + 1] - in[y - 1][x - 1] + 2 * (in[y][x + 1] - in[y][x - 1]) +
                  in[y + 1][x + 1] - in[y + 1][x - 1]) * 0.125f;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      gy[y][x] = (in[y + 1][x - 1] - in[y - 1][x - 1] + 2 * (in[y + 1][x] - in[y - 1][x]) +
                  in[y + 1][x + 1] - in[y - 1][x + 1]) * 0.125f;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      xx[y][x] = gx[y][x] * gx[y][x];
      xy[y][x] = gx[y][x] * gy[y][x];
      yy[y][x] = gy[y][x] * gy[y][x];
    }
  for (int y = 2; y < h - 2; y++)
    for (int x = 2; x < w - 2; x++) {
      float a = BOX(xx), b = BOX(xy), c = BOX(yy);
      out[y][x] = a * c - b * b - 0.04f * (a + c) * (a + c);
    }
}
