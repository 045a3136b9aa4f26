// The value that was last stored under a key.
// sizes: n=4000
// arguments: n, ints(n, 0, 50), ints(n, 0, 100000), 7, zeros(1)
#include <stddef.h>

void kernel(size_t n, const int *keys, const int *values, int key, int *result) {
  int found = 0;
  for (size_t i = 0; i < n; i++)
    if (keys[i] == key)
      found = values[i];
  *result = found;
}
