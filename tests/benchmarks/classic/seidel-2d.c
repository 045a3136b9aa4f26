// Gauss-Seidel sweeps of a nine-point average, in place.
// sizes: steps=500 n=2000
// arguments: steps, n, doubles(n * n)
void kernel(int steps, int n, double U[restrict n][n]) {
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        U[y][x] = (U[y - 1][x - 1] + U[y - 1][x] + U[y - 1][x + 1] +
                   U[y][x - 1] + U[y][x] + U[y][x + 1] +
                   U[y + 1][x - 1] + U[y + 1][x] + U[y + 1][x + 1]) / 9;
}
