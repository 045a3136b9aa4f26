// Three-point averages, back and forth between two vectors.
// sizes: steps=500 n=2000
// arguments: steps, n, doubles(n), doubles(n)
void kernel(int steps, int n, double u[restrict n], double v[restrict n]) {
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < n - 1; x++)
      v[x] = (u[x - 1] + u[x] + u[x + 1]) * (1.0 / 3);
    for (int x = 1; x < n - 1; x++)
      u[x] = (v[x - 1] + v[x] + v[x + 1]) * (1.0 / 3);
  }
}
