// Accelerations and potentials of gravitating bodies by direct summation with softening.
// sizes: bodies=768
// arguments: bodies, floats_in(3 * bodies, -10, 10), floats_in(bodies, 0.5, 2), 0.5f, floats(3 * bodies), floats(bodies)
#include <math.h>

typedef struct {
  float x, y, z;
} vec3;

static inline vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline vec3 add_scaled(vec3 a, vec3 b, float s) { return (vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z}; }
static inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

void kernel(int n, const float *positions, const float *mass, float softening, float *accelerations, float *potential) {
  const vec3 *pos = (const vec3 *)positions;
  vec3 *acc = (vec3 *)accelerations;
  const float eps2 = softening * softening;
  for (int i = 0; i < n; i++) {
    vec3 a = {0.0f, 0.0f, 0.0f};
    float phi = 0.0f;
    for (int j = 0; j < n; j++) {
      if (j == i) continue;
      vec3 d = sub(pos[j], pos[i]);
      float inverse = 1.0f / sqrtf(dot(d, d) + eps2);
      float weighted = mass[j] * inverse;
      a = add_scaled(a, d, weighted * inverse * inverse);
      phi -= weighted;
    }
    acc[i] = a;
    potential[i] = phi;
  }
}
