// A dot product of shorts in 32 bits.
// sizes: n=4000
// arguments: n, shorts(n, -700, 700), shorts(n, -700, 700), zeros(1)
#include <stdint.h>

void kernel(int n, const int16_t *x, const int16_t *y, int32_t *result) {
  int32_t sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  *result = sum;
}
