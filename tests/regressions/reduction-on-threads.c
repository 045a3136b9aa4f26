// flags: --threads
#include <stdio.h>

int main(void) {
  static int A[600][600];
  long sum = 5;
  int most = -1;
  for (int i = 0; i < 600; i++)
    for (int j = 0; j < 600; j++) A[i][j] = (i * 37 + j * 11) % 1009;
  puts("filled");
#pragma omp parallel for reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < 600; i++)
    for (int j = 0; j <= i; j++) {
      sum += A[i][j];
      if (A[i][j] + i > most) most = A[i][j] + i;
    }
  printf("%ld %d\n", sum, most);
}
