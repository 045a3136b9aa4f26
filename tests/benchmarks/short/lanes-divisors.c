// Greatest common divisors, by subtraction.
// sizes: n=500
// arguments: n, ints(n, 50, 200), ints(n, 50, 200), zeros(n)
#include <stddef.h>

void kernel(size_t n, const int *x, const int *y, int *out) {
  for (size_t i = 0; i < n; i++) {
    int a = x[i], b = y[i];
    while (a != b) {
      if (a > b) a -= b;
      else b -= a;
    }
    out[i] = a;
  }
}
