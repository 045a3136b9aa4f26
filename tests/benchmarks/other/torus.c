// Diffusion on a grid whose opposite edges touch.
// sizes: steps=50 n=1200
// arguments: steps, n, doubles(n * n), doubles(n * n)
void kernel(int steps, int n, double u[n][n], double next[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        next[i][j] = 0.25 * (u[(i + n - 1) % n][j] + u[(i + 1) % n][j] + u[i][(j + n - 1) % n] +
                             u[i][(j + 1) % n]);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) u[i][j] = next[i][j];
  }
}
