// Cholesky-Banachiewicz factorization A = L L^T, row by row and in place.
// sizes: n=2000
// arguments: n, dominant(n)
#include <math.h>

void kernel(int n, double L[restrict n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        L[i][j] -= L[i][k] * L[j][k];
      L[i][j] /= L[j][j];
    }
    for (int k = 0; k < i; k++)
      L[i][i] -= L[i][k] * L[i][k];
    L[i][i] = sqrt(L[i][i]);
  }
}
