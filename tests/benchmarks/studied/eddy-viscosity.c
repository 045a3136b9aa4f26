// The eddy viscosity of a turbulent flow in each cell, from the rate of strain of its velocities.
// sizes: nx=96 ny=64 nz=48
// arguments: nx, ny, nz, floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, -1, 1), floats_in(nx * ny * nz, -1, 1), floats_in(nz, 0.5, 2), floats_in(nz, 0.05, 0.2), 0.5, floats(nx * ny * nz)
#include <math.h>

static inline float square(float x) { return x * x; }
static inline float slope(const float *f, int at, int step, float scale) {
  return (f[at + step] - f[at - step]) * scale;
}

void kernel(int nx, int ny, int nz, const float *u, const float *v, const float *w, const float *dz,
            const float *mixing_length, double spacing, float *viscosity) {
  int row = nx, plane = nx * ny;
  float flat = 0.5 / spacing;
  for (int k = 1; k < nz - 1; k++) {
    float up = 0.5f / dz[k];
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) {
        int c = i + j * row + k * plane;
        float stretch = square(slope(u, c, 1, flat)) + square(slope(v, c, row, flat)) + square(slope(w, c, plane, up));
        float shear = square(slope(u, c, row, flat) + slope(v, c, 1, flat)) +
                      square(slope(u, c, plane, up) + slope(w, c, 1, flat)) +
                      square(slope(v, c, plane, up) + slope(w, c, row, flat));
        viscosity[c] = square(mixing_length[k]) * sqrtf(2 * stretch + shear) + 1.5e-5f;
      }
  }
}
