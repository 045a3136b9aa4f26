// Halves images by keeping the largest of every two by two pixels.
// sizes: channels=64 h=300 w=300
// arguments: channels, h, w, floats(channels * h * w * 4), floats(channels * h * w)
void kernel(int channels, int h, int w, float in[channels][2 * h][2 * w],
            float out[channels][h][w]) {
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float most = in[c][2 * y][2 * x];
        for (int a = 0; a < 2; a++)
          for (int b = 0; b < 2; b++)
            if (in[c][2 * y + a][2 * x + b] > most) most = in[c][2 * y + a][2 * x + b];
        out[c][y][x] = most;
      }
}
