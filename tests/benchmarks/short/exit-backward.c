// The last coefficient that is not zero.
// sizes: n=6000
// arguments: n, planted(shorts(n, 0, 0), 2, 5), zeros(1)
#include <stdint.h>

void kernel(int n, const int16_t *coefficient, int *result) {
  int last = n - 1;
  while (last >= 0 && coefficient[last] == 0)
    last--;
  *result = last;
}
