// Explicit steps of the 3-D heat equation, back and forth between two grids.
// sizes: steps=500 n=120
// arguments: steps, n, doubles(n * n * n), doubles(n * n * n)
#define DIFFUSE(G)                                                 \
  (0.1 * (G[z + 1][y][x] - 2 * G[z][y][x] + G[z - 1][y][x]) +      \
   0.1 * (G[z][y + 1][x] - 2 * G[z][y][x] + G[z][y - 1][x]) +      \
   0.1 * (G[z][y][x + 1] - 2 * G[z][y][x] + G[z][y][x - 1]) + G[z][y][x])

void kernel(int steps, int n, double U[restrict n][n][n], double V[restrict n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          V[z][y][x] = DIFFUSE(U);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          U[z][y][x] = DIFFUSE(V);
  }
}
