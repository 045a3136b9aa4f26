// A transposed convolution, which spreads each input over a window of outputs.
// sizes: n=2000 r=5
// arguments: n, r, floats(n * n), floats(r * r), floats((n + r) * (n + r))
void kernel(int n, int r, float in[n][n], float weight[r][r], float out[n + r][n + r]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int p = 0; p < r; p++)
        for (int q = 0; q < r; q++)
          out[y + p][x + q] += in[y][x] * weight[p][q];
}
