// Soft-core Lennard-Jones forces and energy over a half neighbour list in a periodic box.
// sizes: atoms=4000 most=80 types=4
// arguments: atoms, doubles_in(3 * atoms, 0, 5), ints(atoms, 0, types), types, doubles_in(types * types, 0.5, 1.5), doubles_in(types * types, 0.5, 1.5), offsets(atoms + 1, 40, most), ints(atoms * most, 0, atoms), 5.0, 2.8, doubles(3 * atoms), doubles(1)
#include <string.h>

typedef struct {
  double x, y, z;
} vec3;

static inline double nearest_image(double d, double box) {
  if (d > 0.5 * box) return d - box;
  if (d < -0.5 * box) return d + box;
  return d;
}

void kernel(int atoms, const double *positions, const int *type, int types, const double *c12, const double *c6,
            const int *first, const int *neighbours, double box, double cutoff, double *forces, double *energy) {
  const vec3 *pos = (const vec3 *)positions;
  vec3 *f = (vec3 *)forces;
  double total = 0.0, cutoff2 = cutoff * cutoff;
  memset(f, 0, atoms * sizeof *f);
  for (int i = 0; i < atoms; i++) {
    const vec3 p = pos[i];
    const double *repulsion = c12 + type[i] * types, *attraction = c6 + type[i] * types;
    double fx = 0.0, fy = 0.0, fz = 0.0;
    for (int n = first[i]; n < first[i + 1]; n++) {
      int j = neighbours[n];
      double dx = nearest_image(p.x - pos[j].x, box);
      double dy = nearest_image(p.y - pos[j].y, box);
      double dz = nearest_image(p.z - pos[j].z, box);
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < cutoff2) {
        double inv6 = 1.0 / (r2 * r2 * r2 + 0.5), a = repulsion[type[j]], b = attraction[type[j]];
        double scale = 6.0 * r2 * r2 * inv6 * inv6 * (2.0 * a * inv6 - b);
        fx += dx * scale;
        fy += dy * scale;
        fz += dz * scale;
        f[j].x -= dx * scale;
        f[j].y -= dy * scale;
        f[j].z -= dz * scale;
        total += inv6 * (a * inv6 - b);
      }
    }
    f[i].x += fx;
    f[i].y += fy;
    f[i].z += fz;
  }
  *energy = total;
}
