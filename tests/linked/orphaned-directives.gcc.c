#include <stdio.h>

void bump(int n, int *restrict A);
void count_often(long *count, int *once);
int A[100000];

int main(void) {
  long count = 0, sum = 0;
  int once = 0;
#pragma omp parallel num_threads(2)
  {
    bump(100000, A);
    count_often(&count, &once);
  }
  bump(100000, A);
  for (int i = 0; i < 100000; i++) sum += A[i];
  printf("%ld %ld %d\n", sum, count, once);
}
