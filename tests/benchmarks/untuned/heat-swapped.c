// Diffusion between two buffers that swap their pointers.
// sizes: n=500 steps=60
// arguments: n, steps, floats(n * n), floats(n * n)
void kernel(int n, int steps, float *now, float *next) {
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int at = y * n + x;
        next[at] = now[at] + 0.2f * (now[at - 1] + now[at + 1] + now[at - n] + now[at + n] - 4 * now[at]);
      }
    float *old = now;
    now = next;
    next = old;
  }
}
