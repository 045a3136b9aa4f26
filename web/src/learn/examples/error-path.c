#include <stdlib.h>

void copy(int n, int capacity, double *to, const double *from) {
  for (int i = 0; i < n; i++) {
    if (i >= capacity)
      abort();
    to[i] = from[i];
  }
}
