// flags: --skip-functions main
// The last division may stay near 0 while the other statements are shifted to `FIRST`.
#include <stdio.h>

#define FIRST 2147483400

void sweep(int n, int m, float *A, float *B) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < m; j += 3)
      for (int k = 0; k < n; k += 3) B[(j + 1) * m + k + 1] = A[(j + 1) * m + k + 1];
    for (int j = 0; j < m; j++) {
      for (int k = FIRST + j; k < FIRST + n; k += 4) A[(j + 1) * m + (k - FIRST + 1)] = 1;
      A[(2 * i + 1) * m + j] += B[i * m + j + 1] / 3;
    }
  }
}

int main(void) {
  static float A[3000], B[3000];
  double sum = 0;
  for (int i = 0; i < 3000; i++) A[i] = i % 7, B[i] = i % 5;
  sweep(16, 33, A, B);
  for (int i = 0; i < 3000; i++) sum += (A[i] + 2 * B[i]) * (i % 11);
  printf("%.17g\n", sum);
}
