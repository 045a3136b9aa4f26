// flags: --force --granularity bb
// The cell of a reduction moves with the counter, but several lanes still reach the same one.
#include <stdio.h>

unsigned A[32];

void kernel(unsigned m) {
  for (unsigned i = 2; i < m; i++)
    for (int j = 0; j < 2; j++)
      for (unsigned k = i + 1; k < m; k++) {
        A[k + m] = (3u * j + 5u * i) * (j + 7u);
        A[k % 2] -= 1;
      }
}

int main(void) {
  kernel(15);
  printf("%u %u %u\n", A[0], A[1], A[20]);
  return 0;
}
