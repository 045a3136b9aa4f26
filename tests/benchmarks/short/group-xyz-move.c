// Moves points along their velocities.
// sizes: n=1000
// arguments: n, floats(3 * n), floats(3 * n), 0.01f
struct vector { float x, y, z; };

void kernel(int n, struct vector *position, const struct vector *velocity, float dt) {
  for (int i = 0; i < n; i++) {
    position[i].x += dt * velocity[i].x;
    position[i].y += dt * velocity[i].y;
    position[i].z += dt * velocity[i].z;
  }
}
