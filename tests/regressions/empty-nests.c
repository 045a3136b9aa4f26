/* The source does nothing for these sizes, so neither may loops in another order. */
#include <stdio.h>

void product(int n, int m, int p, double *restrict a, double *restrict b, double *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[(long)i * m + j] += a[(long)i * p + k] * b[(long)k * m + j];
}

void scaled_product(int n, int m, int p, double a[restrict][p], double b[restrict][m], double c[restrict][m]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) c[i][j] *= 2;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++) c[i][j] += a[i][k] * b[k][j];
  }
}

void by_columns(int n, long m, long p, float *restrict a) {
  for (int i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < p; k++) a[(k * m + j) * 64 + i] += 1;
}

#define CALL(kernel, ...) do { __typeof__(kernel) *volatile call = kernel; call(__VA_ARGS__); } while (0)

int main(void) {
  CALL(product, 0, 2000000000, 2000000000, 0, 0, 0);
  CALL(scaled_product, 0, 2000000000, 2000000000, 0, 0, 0);
  CALL(by_columns, 0, 100000000, 100000000, 0);
  puts("ok");
}
