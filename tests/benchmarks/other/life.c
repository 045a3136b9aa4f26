// Conway's game of life, with a copy back after each generation.
// sizes: steps=100 n=2000
// arguments: steps, n, ints(n * n, 0, 2), zeros(n * n)
void kernel(int steps, int n, int cell[n][n], int next[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int around = cell[y - 1][x - 1] + cell[y - 1][x] + cell[y - 1][x + 1] + cell[y][x - 1] +
                     cell[y][x + 1] + cell[y + 1][x - 1] + cell[y + 1][x] + cell[y + 1][x + 1];
        next[y][x] = around == 3 || (around == 2 && cell[y][x]);
      }
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        cell[y][x] = next[y][x];
  }
}
