// flags: --force
// The `continue` makes the whole body one statement. Inside it, `j++` feeds reads that come before
// it in the text, so all accesses to `j` must share their storage.
#include <stdio.h>

void kernel(long n, int *restrict A, int *restrict D) {
  for (long i = 1; i < n; i++) {
    if (D[i] % 3 == 0) continue;
    for (long j = 0; j + 1 <= n; j++) A[j] += D[i] * j;
  }
}

int main(void) {
  int A[9] = {0}, D[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  kernel(9, A, D);
  for (int j = 0; j < 9; j++) printf("%d\n", A[j]);
}
