// Running sums, through memory.
// sizes: n=3000
// arguments: n, ints(n, 0, 1000), zeros(n)
#include <stddef.h>

void kernel(size_t n, const int *count, int *total) {
  total[0] = count[0];
  for (size_t i = 1; i < n; i++)
    total[i] = total[i - 1] + count[i];
}
