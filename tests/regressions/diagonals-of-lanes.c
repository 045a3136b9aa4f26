// Tables whose rows run in lanes, at sizes around the shortest row and the edges of the strips.
#include <stdio.h>

void common(int m, int n, const int *a, const int *b, int L[m][n]) {
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++)
      if (a[i] == b[j]) L[i][j] = L[i - 1][j - 1] + 1;
      else if (L[i - 1][j] >= L[i][j - 1]) L[i][j] = L[i - 1][j];
      else L[i][j] = L[i][j - 1];
}

void gaps(int m, int n, const int *a, const int *b, int H[m][n], int E[m][n]) {
  for (int i = 2; i < m; i++)
    for (int j = 2; j < n; j++) {
      E[i][j] = H[i][j - 2] - 3;
      if (E[i][j - 1] - 1 > E[i][j]) E[i][j] = E[i][j - 1] - 1;
      H[i][j] = (H[i - 2][j - 1] + H[i - 1][j] + E[i][j]) / 3 + a[i] * b[j];
    }
}

void backwards(int m, int n, double u[m][n]) {
  for (int i = m - 2; i > 0; i--)
    for (int j = n - 2; j > 0; j--)
      u[i][j] = (u[i + 1][j - 1] + u[i][j + 1] + u[i][j] + u[i - 1][j]) / 4.1;
}

void seam(int m, int n, int M[m][n]) {
  for (int i = 1; i < m; i++)
    for (int j = 0; j < n; j++) {
      int least = M[i - 1][j];
      if (j > 0 && M[i - 1][j - 1] < least) least = M[i - 1][j - 1];
      if (!(j == n - 1 || M[i - 1][j + 1] >= least)) least = M[i - 1][j + 1];
      M[i][j] += least;
    }
}

enum { CELLS = 37 * 70 };
static int a[70], b[70], first[CELLS], second[CELLS];
static double grid[CELLS];

int main(void) {
#pragma scoplab skip
  static const int sizes[][2] = {{1, 1}, {37, 15}, {37, 18}, {33, 33}, {34, 34}, {32, 35}, {37, 70}};
  for (int k = 0; k < 70; k++) a[k] = k * k % 7 % 4, b[k] = k * k * k % 11 % 4;
  for (int size = 0; size < 7; size++) {
    int m = sizes[size][0], n = sizes[size][1];
    for (int k = 0; k < m * n; k++) first[k] = k % 3, second[k] = k % 5, grid[k] = k * k % 13;
    common(m, n, a, b, (void *)first);
    gaps(m, n, a, b, (void *)first, (void *)second);
    backwards(m, n, (void *)grid);
    seam(m, n, (void *)second);
    unsigned hash = 0;
    double sum = 0;
    for (int k = 0; k < m * n; k++) hash = (hash * 31 + first[k]) * 37 + second[k], sum += grid[k] * k;
    printf("%x %a\n", hash, sum);
  }
}
