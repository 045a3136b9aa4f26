#include <stdio.h>

void report(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      A[i][j] *= 2;
    printf("row %d is done\n", i);
  }
}
