// flags: --skip-functions main
// The first call ends its loop early by writing the bound, so it never reads through `limit`.
#include <stdio.h>

int count(int *n, int *A, int *limit) {
  int sum = 0;
  for (int i = 0; i < *n; i++) {
    if (i >= 5)
      for (int j = 0; j < *limit; j++) sum += j;
    A[i] = 0;
  }
  return sum;
}

int main(void) {
  int A[10] = {1, 1, 9}, n = 9, limit = 4;
  printf("%d\n", count(&A[2], A, 0));
  printf("%d\n", count(&n, A, &limit));
}
