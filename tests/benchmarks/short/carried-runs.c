// Counts runs of equal bytes.
// sizes: n=8000
// arguments: n, bytes(n, 3), zeros(1)
#include <stdint.h>

void kernel(int n, const uint8_t *data, int *result) {
  int runs = 0, last = -1;
  for (int i = 0; i < n; i++) {
    if (data[i] != last) runs++;
    last = data[i];
  }
  *result = runs;
}
