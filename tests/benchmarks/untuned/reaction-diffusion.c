// Steps of the Gray-Scott model on a grid of structs, copied back after each.
// sizes: steps=40 n=600
// arguments: steps, n, floats(2 * n * n), floats(2 * n * n)
typedef struct { float u, v; } Point;

void kernel(int steps, int n, Point *grid, Point *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        const Point *p = &grid[y * n + x];
        float du = p[-1].u + p[1].u + p[-n].u + p[n].u - 4 * p->u;
        float dv = p[-1].v + p[1].v + p[-n].v + p[n].v - 4 * p->v;
        float reaction = p->u * p->v * p->v;
        next[y * n + x].u = p->u + 0.16f * du - reaction + 0.035f * (1 - p->u);
        next[y * n + x].v = p->v + 0.08f * dv + reaction - 0.095f * p->v;
      }
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) grid[y * n + x] = next[y * n + x];
  }
}
