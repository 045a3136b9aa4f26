// The terms of an entropy.
// sizes: n=1500
// arguments: n, doubles_in(n, -0.1, 1), doubles(n)
#include <math.h>
#include <stddef.h>

void kernel(size_t n, const double *restrict p, double *restrict term) {
  for (size_t i = 0; i < n; i++)
    term[i] = p[i] > 0 ? -p[i] * log(p[i]) : 0;
}
