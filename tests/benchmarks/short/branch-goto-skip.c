// Leaves the body at several points.
// sizes: n=3000
// arguments: n, ints(n, -100, 400), ints(n, 0, 300), zeros(n)
#include <stddef.h>

void kernel(size_t n, const int *demand, const int *stock, int *order) {
  for (size_t i = 0; i < n; i++) {
    int amount = 0;
    if (demand[i] <= 0) goto done;
    amount = demand[i] - stock[i];
    if (amount > 10) goto done;
    amount = 10;
  done:
    order[i] = amount;
  }
}
