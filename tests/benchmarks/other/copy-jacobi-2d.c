// Five-point averages on a flat array, which `memcpy` brings up to date after each sweep.
// sizes: steps=500 n=1300
// arguments: steps, n, doubles(n * n), doubles(n * n)
#include <string.h>
void kernel(int steps, int n, double *U, double *V) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        V[y * n + x] = (U[(y - 1) * n + x] + U[y * n + x - 1] + U[y * n + x] + U[y * n + x + 1] + U[(y + 1) * n + x]) * 0.2;
    memcpy(U, V, n * n * sizeof(double));
  }
}
