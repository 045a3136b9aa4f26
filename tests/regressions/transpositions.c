// Transpositions in registers, at sizes around the edges of vectors and tiles.
#include <stdio.h>

void matrix(int n, int m, double out[m][n], double in[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j][i] = in[i][j];
}

void tensor(int n, int m, float *out, const float *in) {
  for (int c = 0; c < 3; c++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        out[(j * 3 + c) * n + i] += 2 * in[(c * n + i) * m + j];
}

double a[67 * 65], b[67 * 65];
float x[3 * 67 * 65], y[3 * 67 * 65];

int main(void) {
  int sizes[][2] = {{1, 1}, {8, 8}, {7, 17}, {16, 3}, {67, 65}};
  for (int k = 0; k < 3 * 67 * 65; k++)
    a[k / 3] = x[k] = k % 101;
  for (int s = 0; s < 5; s++) {
    int n = sizes[s][0], m = sizes[s][1];
    matrix(n, m, (void *)b, (void *)a);
    tensor(n, m, y, x);
    double sum = 0;
    for (int k = 0; k < 3 * 67 * 65; k++)
      sum += (b[k / 3] + y[k]) * (k % 97);
    printf("%.0f\n", sum);
  }
}
