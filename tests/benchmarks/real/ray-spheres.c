// The nearest sphere that each ray from the origin hits.
// sizes: rays=40 count=200
// arguments: rays, count, floats_in(3 * rays, -0.57, 0.57), floats_in(4 * count, -9, 9), floats(rays), zeros(rays)
#include <math.h>
#include <stdbool.h>

typedef struct { float x, y, z; } vec3;
typedef struct { vec3 center; float radius; } sphere;

static inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline bool intersect(const sphere *s, vec3 direction, float *t) {
  float along = dot(s->center, direction);
  float discriminant = along * along - dot(s->center, s->center) + s->radius * s->radius;
  if (discriminant < 0) return false;
  *t = along + sqrtf(discriminant);
  return *t > 1;
}

void kernel(int rays, int count, const vec3 *directions, const sphere *scene, float *depth, int *object) {
  for (int r = 0; r < rays; r++) {
    float nearest = 100, t;
    int hit = -1;
    for (int i = 0; i < count; i++)
      if (intersect(&scene[i], directions[r], &t) && t < nearest) {
        nearest = t;
        hit = i;
      }
    depth[r] = nearest;
    object[r] = hit;
  }
}
