// The collision step of a lattice Boltzmann solver, around obstacles.
// sizes: n=200000
// arguments: n, doubles_in(9 * n, 0.5, 1), bytes(n, 20)
static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weight[9] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

void kernel(int n, double *f, const unsigned char *fluid) {
  for (int site = 0; site < n; site++) {
    if (!fluid[site]) continue;
    double rho = 0, ux = 0, uy = 0;
    for (int d = 0; d < 9; d++) {
      rho += f[d * n + site];
      ux += cx[d] * f[d * n + site];
      uy += cy[d] * f[d * n + site];
    }
    ux /= rho;
    uy /= rho;
    for (int d = 0; d < 9; d++) {
      double u = cx[d] * ux + cy[d] * uy;
      double rest = weight[d] * rho * (1 + 3 * u + 4.5 * u * u - 1.5 * (ux * ux + uy * uy));
      f[d * n + site] += 1.2 * (rest - f[d * n + site]);
    }
  }
}
