// The pressure and speed of sound of an ideal gas in each cell, and the longest stable time step.
// sizes: nx=500 ny=400
// arguments: nx, ny, doubles_in(4 * (nx + 4) * (ny + 4), 1, 2), doubles((nx + 4) * (ny + 4)), doubles((nx + 4) * (ny + 4)), 1.4, 0.01, 0.02, doubles(1)
#include <float.h>
#include <math.h>

#define GHOSTS 2

struct cell { double density, momentum_x, momentum_y, energy; };

void kernel(int nx, int ny, const struct cell *cells, double *pressure, double *sound, double gamma, double dx,
            double dy, double *time_step) {
  int stride = nx + 2 * GHOSTS;
  double shortest = DBL_MAX;
  for (int y = GHOSTS; y < ny + GHOSTS; y++)
    for (int x = GHOSTS; x < nx + GHOSTS; x++) {
      int i = y * stride + x;
      const struct cell *c = &cells[i];
      double u = c->momentum_x / c->density, v = c->momentum_y / c->density;
      double internal = c->energy - 0.5 * c->density * (u * u + v * v);
      pressure[i] = fmax((gamma - 1) * internal, 1e-3);
      sound[i] = sqrt(gamma * pressure[i] / c->density);
      double crossing = fmin(dx / (fabs(u) + sound[i]), dy / (fabs(v) + sound[i]));
      if (crossing < shortest) shortest = crossing;
    }
  *time_step = 0.7 * shortest;
}
