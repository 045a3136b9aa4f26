// Deriche's recursive smoothing: a causal and an anticausal second-order filter along the rows,
// then along the columns.
// sizes: h=4096 w=2160
// arguments: h, w, 0.25f, floats(h * w), floats(h * w), floats(h * w), floats(h * w)
#include <math.h>

void kernel(int h, int w, float alpha, float in[restrict h][w], float out[restrict h][w],
            float causal[restrict h][w], float anticausal[restrict h][w]) {
  float e = expf(-alpha);
  float gain = (1 - e) * (1 - e) / (1 + 2 * alpha * e - e * e);
  float c0 = gain, c1 = gain * e * (alpha - 1), c2 = gain * e * (alpha + 1), c3 = -gain * e * e;
  float d1 = 2 * e, d2 = -e * e;
  float x1, x2, y1, y2;

  for (int i = 0; i < h; i++) {
    x1 = y1 = y2 = 0;
    for (int j = 0; j < w; j++) {
      causal[i][j] = c0 * in[i][j] + c1 * x1 + d1 * y1 + d2 * y2;
      x1 = in[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int i = 0; i < h; i++) {
    x1 = x2 = y1 = y2 = 0;
    for (int j = w - 1; j >= 0; j--) {
      anticausal[i][j] = c2 * x1 + c3 * x2 + d1 * y1 + d2 * y2;
      x2 = x1;
      x1 = in[i][j];
      y2 = y1;
      y1 = anticausal[i][j];
    }
  }
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      out[i][j] = causal[i][j] + anticausal[i][j];

  for (int j = 0; j < w; j++) {
    x1 = y1 = y2 = 0;
    for (int i = 0; i < h; i++) {
      causal[i][j] = c0 * out[i][j] + c1 * x1 + d1 * y1 + d2 * y2;
      x1 = out[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int j = 0; j < w; j++) {
    x1 = x2 = y1 = y2 = 0;
    for (int i = h - 1; i >= 0; i--) {
      anticausal[i][j] = c2 * x1 + c3 * x2 + d1 * y1 + d2 * y2;
      x2 = x1;
      x1 = out[i][j];
      y2 = y1;
      y1 = anticausal[i][j];
    }
  }
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      out[i][j] = causal[i][j] + anticausal[i][j];
}
