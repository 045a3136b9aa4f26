// Spreads the charges of a plasma's particles over the corners of their cells in a periodic grid.
// sizes: n=200000 side=128
// arguments: doubles_in(2 * n, 0, side), doubles_in(n, 0.5, 1.5), n, side, side, -0.25, doubles(side * side)
struct point { double x, y; };

void kernel(const struct point *position, const double *weight, long n, int nx, int ny, double charge,
            double *density) {
  for (int i = 0; i < nx * ny; i++) density[i] = 0;
  for (long p = 0; p < n; p++) {
    int left = (int)position[p].x, low = (int)position[p].y;
    int right = left + 1 < nx ? left + 1 : 0, high = low + 1 < ny ? low + 1 : 0;
    double fx = position[p].x - left, fy = position[p].y - low, q = charge * weight[p];
    density[low * nx + left] += q * (1 - fx) * (1 - fy);
    density[low * nx + right] += q * fx * (1 - fy);
    density[high * nx + left] += q * (1 - fx) * fy;
    density[high * nx + right] += q * fx * fy;
  }
}
