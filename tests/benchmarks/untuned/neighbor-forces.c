// Lennard-Jones forces from lists of neighbors.
// sizes: n=20000
// arguments: n, 48, doubles_in(3 * n, 0, 6), ints(48 * n, 0, n), doubles(3 * n)
void kernel(int n, int most, const double *position, const int *neighbors, double *force) {
  for (int i = 0; i < n; i++) {
    double fx = 0, fy = 0, fz = 0;
    for (int k = 0; k < most; k++) {
      int j = neighbors[i * most + k];
      double dx = position[3 * i] - position[3 * j], dy = position[3 * i + 1] - position[3 * j + 1];
      double dz = position[3 * i + 2] - position[3 * j + 2], r2 = dx * dx + dy * dy + dz * dz + 0.5;
      if (r2 < 12) {
        double s2 = 1 / r2, s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
        fx += dx * f;
        fy += dy * f;
        fz += dz * f;
      }
    }
    force[3 * i] = fx;
    force[3 * i + 1] = fy;
    force[3 * i + 2] = fz;
  }
}
