// One streaming and collision step of a D2Q9 lattice Boltzmann fluid with solid obstacles.
// sizes: nx=400 ny=200
// arguments: nx, ny, doubles_in(9 * nx * ny, 0.09, 0.13), doubles(9 * nx * ny), bytes(nx * ny, 50), 1.7
#include <stddef.h>
#include <stdint.h>

#define Q 9
#define SOLID 0
#define AT(q, x, y) (((size_t)(q) * ny + (y)) * nx + (x))

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

void kernel(int nx, int ny, const double *restrict src, double *restrict dst, const uint8_t *material, double omega) {
  for (int y = 1; y < ny - 1; y++) {
    for (int x = 1; x < nx - 1; x++) {
      double f[Q], rho = 0.0, ux = 0.0, uy = 0.0;
      for (int q = 0; q < Q; q++) f[q] = src[AT(q, x - cx[q], y - cy[q])];
      if (material[y * nx + x] == SOLID) {
        for (int q = 0; q < Q; q++) dst[AT(q, x, y)] = f[opposite[q]];
        continue;
      }
      for (int q = 0; q < Q; q++) {
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
      }
      ux /= rho;
      uy /= rho;
      double speed2 = ux * ux + uy * uy;
      for (int q = 0; q < Q; q++) {
        double cu = cx[q] * ux + cy[q] * uy;
        double equilibrium = weight[q] * rho * (1.0 + 3.0 * cu + 4.5 * cu * cu - 1.5 * speed2);
        dst[AT(q, x, y)] = f[q] + omega * (equilibrium - f[q]);
      }
    }
  }
}
