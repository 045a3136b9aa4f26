// One step of a seismic wave through rock of varying velocity, with differences of eighth order.
// sizes: nx=120 ny=96 nz=72
// arguments: nx, ny, nz, floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, 0.02, 0.1)
#include <stddef.h>

#define RADIUS 4

static const float weight[RADIUS + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

void kernel(int nx, int ny, int nz, const float *now, float *other, const float *velocity_squared) {
  ptrdiff_t plane = (ptrdiff_t)nx * ny;
  for (int z = RADIUS; z < nz - RADIUS; z++)
    for (int y = RADIUS; y < ny - RADIUS; y++)
      for (int x = RADIUS; x < nx - RADIUS; x++) {
        ptrdiff_t i = z * plane + y * nx + x;
        float laplacian = 3 * weight[0] * now[i];
        for (int r = 1; r <= RADIUS; r++)
          laplacian += weight[r] * (now[i - r] + now[i + r] + now[i - r * nx] + now[i + r * nx] +
                                    now[i - r * plane] + now[i + r * plane]);
        other[i] = 2 * now[i] - other[i] + velocity_squared[i] * laplacian;
      }
}
