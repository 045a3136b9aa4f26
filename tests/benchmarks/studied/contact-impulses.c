// A game's physics: sequential impulses keep colliding bodies in a plane from moving into each other.
// sizes: bodies=6000 contacts=16000 iterations=8
// arguments: contacts, iterations, floats_in(3 * bodies, -1, 1), floats_in(2 * bodies, 0.5, 2), ints(contacts, 0, bodies / 2), ints(contacts, bodies / 2, bodies), floats_in(4 * contacts, -1, 1), floats(contacts)
#include <math.h>

typedef struct { float x, y, spin; } velocity;
typedef struct { float linear, angular; } mobility;
typedef struct { float normal_x, normal_y, arm_a, arm_b; } contact;

static inline void apply(velocity *v, const mobility *m, const contact *c, float arm, float impulse) {
  v->x += m->linear * impulse * c->normal_x;
  v->y += m->linear * impulse * c->normal_y;
  v->spin += m->angular * impulse * arm;
}

void kernel(int count, int iterations, velocity *velocities, const mobility *mobilities, const int *first,
            const int *second, const contact *contacts, float *impulses) {
  const float softness = 0.5f;
  for (int iteration = 0; iteration < iterations; iteration++)
    for (int i = 0; i < count; i++) {
      const contact *c = &contacts[i];
      velocity *a = &velocities[first[i]], *b = &velocities[second[i]];
      const mobility *ma = &mobilities[first[i]], *mb = &mobilities[second[i]];
      float parting = (b->x - a->x) * c->normal_x + (b->y - a->y) * c->normal_y;
      parting += b->spin * c->arm_b - a->spin * c->arm_a;
      float response = (ma->linear + mb->linear) * (c->normal_x * c->normal_x + c->normal_y * c->normal_y) +
                       ma->angular * c->arm_a * c->arm_a + mb->angular * c->arm_b * c->arm_b;
      float total = fmaxf(impulses[i] - (parting + softness * impulses[i]) / (response + softness), 0);
      float change = total - impulses[i];
      impulses[i] = total;
      apply(a, ma, c, c->arm_a, -change);
      apply(b, mb, c, c->arm_b, change);
    }
}
