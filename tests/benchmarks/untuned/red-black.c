// Over-relaxation of Poisson's equation on the two colours of a chessboard in turn.
// sizes: steps=30 n=900
// arguments: steps, n, 1.5, doubles(n * n), doubles(n * n)
void kernel(int steps, int n, double omega, double *u, const double *f) {
  for (int t = 0; t < steps; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2) {
          double mean = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                         u[i * n + j + 1] - f[i * n + j]) / 4;
          u[i * n + j] += omega * (mean - u[i * n + j]);
        }
}
