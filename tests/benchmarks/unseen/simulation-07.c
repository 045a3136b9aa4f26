// Finite-volume sweep of the Euler equations with minmod reconstruction and HLL fluxes.
// sizes: nx=256 ny=160
// arguments: nx, ny, doubles_in(nx * ny, 0.8, 1.4), doubles_in(nx * ny, -1, 1), doubles_in(nx * ny, -1, 1), doubles_in(nx * ny, 0.8, 1.6), 1.4, 0.1, doubles(4 * nx), doubles(4 * nx * ny)
#include <math.h>

enum { RHO, VX, VY, PRESSURE, NVAR };

static inline double minmod(double a, double b) {
  if (a * b <= 0.0) return 0.0;
  return fabs(a) < fabs(b) ? a : b;
}

static inline void state_and_flux(const double *w, double gamma, double *u, double *f) {
  u[0] = w[RHO];
  u[1] = w[RHO] * w[VX];
  u[2] = w[RHO] * w[VY];
  u[3] = w[PRESSURE] / (gamma - 1.0) + 0.5 * w[RHO] * (w[VX] * w[VX] + w[VY] * w[VY]);
  f[0] = u[1];
  f[1] = u[1] * w[VX] + w[PRESSURE];
  f[2] = u[2] * w[VX];
  f[3] = (u[3] + w[PRESSURE]) * w[VX];
}

static void hll_flux(const double *wl, const double *wr, double gamma, double *flux) {
  double ul[NVAR], ur[NVAR], fl[NVAR], fr[NVAR];
  double cl = sqrt(gamma * wl[PRESSURE] / wl[RHO]), cr = sqrt(gamma * wr[PRESSURE] / wr[RHO]);
  double sl = fmin(fmin(wl[VX] - cl, wr[VX] - cr), 0.0), sr = fmax(fmax(wl[VX] + cl, wr[VX] + cr), 0.0);
  state_and_flux(wl, gamma, ul, fl);
  state_and_flux(wr, gamma, ur, fr);
  for (int v = 0; v < NVAR; v++) flux[v] = (sr * fl[v] - sl * fr[v] + sl * sr * (ur[v] - ul[v])) / (sr - sl);
}

void kernel(int nx, int ny, const double *rho, const double *vx, const double *vy, const double *pressure, double gamma,
            double dt_dx, double *flux, double *change) {
  const double *field[NVAR] = {rho, vx, vy, pressure};
  for (int j = 0; j < ny; j++) {
    for (int i = 1; i < nx - 2; i++) {
      double wl[NVAR], wr[NVAR];
      for (int v = 0; v < NVAR; v++) {
        const double *q = field[v] + j * nx + i;
        wl[v] = q[0] + 0.5 * minmod(q[0] - q[-1], q[1] - q[0]);
        wr[v] = q[1] - 0.5 * minmod(q[1] - q[0], q[2] - q[1]);
      }
      hll_flux(wl, wr, gamma, flux + NVAR * i);
    }
    for (int v = 0; v < NVAR; v++)
      for (int i = 2; i < nx - 2; i++) change[(v * ny + j) * nx + i] = dt_dx * (flux[NVAR * (i - 1) + v] - flux[NVAR * i + v]);
  }
}
