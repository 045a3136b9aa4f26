// flags: --fp fast
#include "data.h"

// expect: reduces i, kernels 2
float dot(int n, const float *a, const float *b) {
  float sum = 1;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// expect: reduces j
void extremes(int m, int n, int A[m][n], int *restrict least, int *restrict most, unsigned *restrict bits) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      if (A[i][j] < *least) *least = A[i][j];
      if (A[i][j] > *most) *most = A[i][j];
      *bits ^= (unsigned)A[i][j] * (i + j);
    }
}

// Its partial sums overflow, though the source's never do.
// expect: reduces i
int alternating(int n, const int *a) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += i % 2 ? a[i] - 2000000000 : a[i] + 2000000000;
  return sum;
}

// expect: reduces j
void rows(int n, float A[3][n], float *peak) {
  for (int i = 0; i < 3; i++)
    for (int j = i; j < n; j++) peak[i] = A[i][j] > peak[i] ? A[i][j] : peak[i];
}

float a[777], b[777], R[3][300], peak[3] = {-99, -99, 99};
int A[21][45], v[700];

int main(void) {
  FILL(float, a); FILL(float, b); FILL(int, A); FILL(int, v); FILL(float, R);
  int least = 0, most = 99;
  unsigned bits = 5;
  extremes(21, 45, A, &least, &most, &bits);
  printf("%.1f %d %d %u\n", dot(777, a, b), least, most, bits);
  printf("%d %d\n", alternating(700, v), alternating(0, v));
  rows(300, R, peak); SHOW(peak);
}
