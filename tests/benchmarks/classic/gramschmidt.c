// QR factorization by the modified Gram-Schmidt process. A is tall, so its rank is full and the
// results can be compared.
// sizes: m=1200 n=1000
// arguments: m, n, doubles_in(m * n, -1, 1), doubles(m * n), doubles(n * n)
#include <math.h>

void kernel(int m, int n, double A[restrict m][n], double Q[restrict m][n],
            double R[restrict n][n]) {
  double squares;
  for (int k = 0; k < n; k++) {
    squares = 0;
    for (int i = 0; i < m; i++)
      squares += A[i][k] * A[i][k];
    R[k][k] = sqrt(squares);
    for (int i = 0; i < m; i++)
      Q[i][k] = A[i][k] / R[k][k];
    for (int j = k + 1; j < n; j++) {
      R[k][j] = 0;
      for (int i = 0; i < m; i++)
        R[k][j] += Q[i][k] * A[i][j];
      for (int i = 0; i < m; i++)
        A[i][j] -= Q[i][k] * R[k][j];
    }
  }
}
