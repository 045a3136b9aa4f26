// flags: --skip-functions main
// C does not promise it, but programs walk an array of structs through a pointer to one field.
#include <stdio.h>

struct point {
  int x, y;
};

void walk(int n, struct point *restrict points, int *restrict sums) {
  int *flat = &points[0].x;
  for (int i = 1; i < n; i++) {
    for (int k = 1; k < 2 * n; k++) flat[k] = i + k;
    sums[i] = points[i].y;
  }
}

int main(void) {
  struct point points[9];
  int sums[9] = {0};
  walk(9, points, sums);
  for (int i = 0; i < 9; i++) printf("%d\n", sums[i]);
}
