// Pushes charged particles through the fields at their places, with the relativistic Boris rotation.
// sizes: count=80000
// arguments: count, doubles_in(6 * count, -1, 1), doubles_in(3 * count, -1, 1), doubles_in(3 * count, -2, 2), -1.0, 0.05
#include <math.h>

typedef struct { double x, y, z; } vector;
typedef struct { vector position, momentum; } particle;

static inline double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vector add_scaled(vector a, double s, vector b) {
  return (vector){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}
static inline vector cross(vector a, vector b) {
  return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

void kernel(int count, particle *particles, const vector *electric, const vector *magnetic, double charge, double dt) {
  double kick = 0.5 * charge * dt;
  for (int i = 0; i < count; i++) {
    particle *p = &particles[i];
    vector b = magnetic[i], u = add_scaled(p->momentum, kick, electric[i]);
    double turn = kick / sqrt(1 + dot(u, u));
    vector halfway = add_scaled(u, turn, cross(u, b));
    u = add_scaled(u, 2 * turn / (1 + turn * turn * dot(b, b)), cross(halfway, b));
    u = add_scaled(u, kick, electric[i]);
    p->momentum = u;
    p->position = add_scaled(p->position, dt / sqrt(1 + dot(u, u)), u);
  }
}
