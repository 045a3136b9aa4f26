// Whether any value is out of range, without leaving early.
// sizes: n=4000
// arguments: n, planted(ints(n, 0, 100), n / 2, 101), 100, zeros(1)
#include <stdbool.h>

void kernel(int n, const int *a, int limit, int *result) {
  bool valid = true;
  for (int i = 0; i < n; i++)
    if (a[i] < 0 || a[i] > limit)
      valid = false;
  *result = valid;
}
