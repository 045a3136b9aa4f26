// flags: --skip-functions main
// A negative offset fails the run-time check, since the loop then reads what it has written.
#include <stdio.h>

void add(int n, int offset, int *A) {
  for (int i = 0; i < n; i++) A[i] += A[i + offset];
}

int main(void) {
  for (int offset = -2; offset <= 2; offset++) {
    int A[44], hash = 0;
    for (int i = 0; i < 44; i++) A[i] = i % 7;
    add(40, offset, A + 2);
    for (int i = 0; i < 44; i++) hash = (hash * 31 + A[i]) % 100003;
    printf("%d\n", hash);
  }
}
