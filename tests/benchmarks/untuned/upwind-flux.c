// Advection with a flux that follows the sign of the velocity.
// sizes: n=20000 steps=200
// arguments: n, steps, doubles(n), doubles_in(n, -0.4, 0.4), doubles(n)
void kernel(int n, int steps, double *density, const double *velocity, double *flux) {
  while (steps--) {
    for (int i = 1; i < n; i++)
      if (velocity[i] > 0) flux[i] = velocity[i] * density[i - 1];
      else flux[i] = velocity[i] * density[i];
    for (int i = 1; i < n - 1; i++) density[i] -= flux[i + 1] - flux[i];
  }
}
