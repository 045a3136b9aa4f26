// Sweeps radiation through a plane of cells along the discrete directions of one quadrant, with diamond differences.
// sizes: nx=160 ny=160 angles=36
// arguments: nx, ny, angles, doubles_in(angles, 0.2, 2), doubles_in(angles, 0.2, 2), doubles_in(angles, 0.01, 0.04), doubles_in(nx * ny, 0.5, 1.5), doubles(nx * ny), doubles(ny * angles), doubles(nx * angles), doubles(nx * ny)
void kernel(int nx, int ny, int angles, const double *mu, const double *eta, const double *weight,
            const double *opacity, const double *source, double *from_west, double *from_south, double *flux) {
  for (int j = 0; j < ny; j++) {
    double *west = from_west + j * angles;
    for (int i = 0; i < nx; i++) {
      double *south = from_south + i * angles;
      int cell = j * nx + i;
      for (int a = 0; a < angles; a++) {
        double inflow = source[cell] + mu[a] * west[a] + eta[a] * south[a];
        double center = inflow / (opacity[cell] + mu[a] + eta[a]);
        west[a] = 2 * center - west[a];
        south[a] = 2 * center - south[a];
        flux[cell] += weight[a] * center;
      }
    }
  }
}
