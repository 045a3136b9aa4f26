#include <omp.h>
#include <stdio.h>

int A[1000];
int (*ask)(void) = omp_get_max_threads;

int main(void) {
  omp_set_num_threads(4);
  int team = omp_get_max_threads(), t = 7, i = -1;
#pragma omp parallel private(t)
  {
    t = omp_get_thread_num();
    for (int k = t; k < 1000; k += team) A[k] = omp_get_num_threads();
  }
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (i = 0; i < 1000; i++) sum += A[i];
  printf("%d %d %d %d %d %d\n", sum, t, i, team, ask(), omp_in_parallel());
}
