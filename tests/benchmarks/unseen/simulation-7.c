// The electrostatic potential of a molecule's atoms on one plane of a grid.
// sizes: side=48 atoms=400
// arguments: floats_in(4 * atoms, 0, 24), atoms, side, side, 0.5f, 25.0f, floats(side * side)
#include <math.h>

typedef struct { float x, y, z, charge; } atom;

static float potential_at(const atom *atoms, int count, float x, float y, float z) {
  float sum = 0;
  for (const atom *a = atoms; a < atoms + count; a++) {
    float dx = x - a->x, dy = y - a->y, dz = z - a->z;
    sum += a->charge / sqrtf(dx * dx + dy * dy + dz * dz);
  }
  return sum;
}

void kernel(const atom *atoms, int count, int nx, int ny, float spacing, float z, float *grid) {
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) grid[j * nx + i] += potential_at(atoms, count, i * spacing, j * spacing, z);
}
