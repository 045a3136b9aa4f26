// `jacobi-2d` on tables of row pointers.
// sizes: steps=500 n=1300
// arguments: steps, n, shuffled_rows(doubles(n * n), n), shuffled_rows(doubles(n * n), n)
void kernel(int steps, int n, double **U, double **V) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        V[y][x] = (U[y - 1][x] + U[y][x - 1] + U[y][x] + U[y][x + 1] + U[y + 1][x]) * 0.2;
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        U[y][x] = (V[y - 1][x] + V[y][x - 1] + V[y][x] + V[y][x + 1] + V[y + 1][x]) * 0.2;
  }
}
