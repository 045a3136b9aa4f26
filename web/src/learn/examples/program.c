#include <stdio.h>

#define N 8

int main(void) {
  int P[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      if (j == 0 || j == i)
        P[i][j] = 1;
      else
        P[i][j] = P[i - 1][j - 1] + P[i - 1][j];

  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= i; j++)
      printf("%3d", P[i][j]);
    printf("\n");
  }
  return 0;
}
