// A parameter's row length `n + 1` is worked out before the loops that step by it.
#include <stdio.h>

static void sums(int m, int n, int D[m + 1][n + 1]) {
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      D[i][j] = (D[i - 1][j] + 2 * D[i][j - 1] + D[i - 1][j - 1]) % 101;
}

int main(void) {
  int D[20][23];
  for (int i = 0; i < 20; i++)
    for (int j = 0; j < 23; j++)
      D[i][j] = i + 3 * j;
  sums(19, 22, D);
  printf("%d %d %d %d\n", D[0][1], D[1][1], D[10][7], D[19][22]);
  return 0;
}
