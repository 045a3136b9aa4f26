// A convolutional layer with 3 by 3 filters, a bias and a rectifier.
// sizes: filters=64 channels=64 n=110
// arguments: filters, channels, n, floats(channels * (n + 2) * (n + 2)), floats(filters * channels * 9), floats(filters), floats(filters * n * n)
void kernel(int filters, int channels, int n, float in[channels][n + 2][n + 2],
            float weight[filters][channels][3][3], float bias[filters], float out[filters][n][n]) {
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float sum = bias[f];
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              sum += weight[f][c][dy][dx] * in[c][y + dy][x + dx];
        out[f][y][x] = sum > 0 ? sum : 0;
      }
}
