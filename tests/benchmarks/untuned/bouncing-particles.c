// Moves an array of structs, and reflects it off the floor.
// sizes: n=20000 steps=50
// arguments: n, steps, doubles(6 * n)
struct particle { double x, y, z, vx, vy, vz; };

void kernel(int n, int steps, double *memory) {
  struct particle *particles = (struct particle *)memory;
  for (int step = 0; step < steps; step++)
    for (struct particle *p = particles; p < particles + n; p++) {
      p->vz -= 0.098;
      p->x += 0.01 * p->vx;
      p->y += 0.01 * p->vy;
      p->z += 0.01 * p->vz;
      if (p->z < 0) p->vz = -0.8 * p->vz;
    }
}
