// The size of the intersection of two bit sets.
// sizes: n=1500
// arguments: n, longs(n, -9e18, 9e18), longs(n, -9e15, 9e15), zeros(1)
#include <stdint.h>

void kernel(int words, const uint64_t *a, const uint64_t *b, int *result) {
  int count = 0;
  for (int i = 0; i < words; i++)
    count += __builtin_popcountll(a[i] & b[i]);
  *result = count;
}
