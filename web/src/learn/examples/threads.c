void blur(int n, float out[n][n], float in[n][n]) {
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n - 1; x++)
      out[y][x] = (in[y][x - 1] + in[y][x] + in[y][x + 1]) / 3;
}
