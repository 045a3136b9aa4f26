// flags: --force
// The length of a row is computed once, before any loop that steps by it.
#include <stdio.h>

void table(int m, int n, int D[m + 1][n + 1]) {
  for (int i = 0; i <= m; i++) D[i][0] = i;
  for (int i = 0; i <= m; i++)
    for (int j = 1; j <= n; j++) D[i][j] = 2 * D[i][j - 1] + j;
}

int main(void) {
  int D[4][6];
  table(3, 5, D);
  for (int i = 0; i < 4; i++) printf("%d %d\n", D[i][1], D[i][5]);
}
