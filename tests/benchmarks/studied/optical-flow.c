// Dense optical flow: solves for each pixel's motion from the sums of gradient products in a window around it.
// sizes: width=240 height=160
// arguments: floats_in(width * height, -1, 1), floats_in(width * height, -1, 1), floats_in(width * height, -1, 1), width, height, 2, floats(2 * width * height)
typedef struct { float u, v; } motion;

void kernel(const float *dx, const float *dy, const float *dt, int width, int height, int radius, motion *flow) {
  const float damping = 0.1f;
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++) {
      float xx = damping, xy = 0, yy = damping, xt = 0, yt = 0;
      for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
          int at = (y + j) * width + x + i;
          xx += dx[at] * dx[at];
          xy += dx[at] * dy[at];
          yy += dy[at] * dy[at];
          xt += dx[at] * dt[at];
          yt += dy[at] * dt[at];
        }
      float inverse = 1 / (xx * yy - xy * xy);
      flow[y * width + x].u = (xy * yt - yy * xt) * inverse;
      flow[y * width + x].v = (xy * xt - xx * yt) * inverse;
    }
}
