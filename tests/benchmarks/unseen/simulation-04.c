// Time steps of the 3D acoustic wave equation, eighth order in space, as in seismic imaging.
// sizes: nx=88 ny=64 nz=56
// arguments: nx, ny, nz, 2, floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, 0.02, 0.12)
#include <stddef.h>

#define RADIUS 4

static const float coef[RADIUS + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

// Overwrites the field of the step before with that of the next. `courant` is (velocity * dt / dx)^2.
static void advance(int nx, int ny, int nz, float *restrict next, const float *restrict u,
                    const float *restrict courant) {
  const ptrdiff_t sy = nx, sz = (ptrdiff_t)nx * ny;
  for (int z = RADIUS; z < nz - RADIUS; z++) {
    for (int y = RADIUS; y < ny - RADIUS; y++) {
      for (int x = RADIUS; x < nx - RADIUS; x++) {
        ptrdiff_t i = z * sz + y * sy + x;
        float laplacian = 3.0f * coef[0] * u[i];
        for (int r = 1; r <= RADIUS; r++)
          laplacian += coef[r] * (u[i + r] + u[i - r] + u[i + r * sy] + u[i - r * sy] + u[i + r * sz] + u[i - r * sz]);
        next[i] = 2.0f * u[i] - next[i] + courant[i] * laplacian;
      }
    }
  }
}

void kernel(int nx, int ny, int nz, int steps, float *previous, float *current, const float *courant) {
  for (int t = 0; t < steps; t++) {
    advance(nx, ny, nz, previous, current, courant);
    float *swap = previous;
    previous = current;
    current = swap;
  }
}
