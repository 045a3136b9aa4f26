// Particle-in-cell step: gathers the electric field, pushes particles by Boris's method and deposits charge.
// sizes: particles=80000 cells=64
// arguments: particles, cells, doubles_in(particles, 0, cells), doubles_in(particles, 0, cells), doubles_in(particles, -1, 1), doubles_in(particles, -1, 1), doubles_in((cells + 2) * (cells + 2), -0.1, 0.1), doubles_in((cells + 2) * (cells + 2), -0.1, 0.1), 0.8, 0.1, doubles((cells + 2) * (cells + 2))
#include <string.h>

typedef struct {
  int node;
  double w00, w10, w01, w11;
} stencil_t;

static inline stencil_t locate(double x, double y, int pitch) {
  int i = (int)x, j = (int)y;
  double fx = x - i, fy = y - j;
  return (stencil_t){j * pitch + i, (1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy};
}

static inline double gather(const double *field, const stencil_t *s, int pitch) {
  const double *f = field + s->node;
  return s->w00 * f[0] + s->w10 * f[1] + s->w01 * f[pitch] + s->w11 * f[pitch + 1];
}

static inline double wrap(double x, double length) { return x < 0 ? x + length : x >= length ? x - length : x; }

void kernel(int n, int cells, double *x, double *y, double *vx, double *vy, const double *ex, const double *ey,
            double bz, double dt, double *charge) {
  const int pitch = cells + 2;
  const double t = 0.5 * dt * bz, s = 2 * t / (1 + t * t);
  for (int p = 0; p < n; p++) {
    stencil_t at = locate(x[p], y[p], pitch);
    double kick_x = 0.5 * dt * gather(ex, &at, pitch), kick_y = 0.5 * dt * gather(ey, &at, pitch);
    double ux = vx[p] + kick_x, uy = vy[p] + kick_y;
    double px = ux + uy * t, py = uy - ux * t;
    vx[p] = ux + py * s + kick_x;
    vy[p] = uy - px * s + kick_y;
    x[p] = wrap(x[p] + dt * vx[p], cells);
    y[p] = wrap(y[p] + dt * vy[p], cells);
  }
  memset(charge, 0, pitch * pitch * sizeof *charge);
  for (int p = 0; p < n; p++) {
    stencil_t at = locate(x[p], y[p], pitch);
    charge[at.node] += at.w00;
    charge[at.node + 1] += at.w10;
    charge[at.node + pitch] += at.w01;
    charge[at.node + pitch + 1] += at.w11;
  }
}
