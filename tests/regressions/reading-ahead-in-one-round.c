// The loops `i` and `j` run the store once, and so are not among its loops in the new order.
#include <stdio.h>

void shift(int n, int m, double *A, unsigned short *C) {
  for (int i = 2; i < m; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < m; k++)
        if (j <= 0)
          for (int l = 0; l < m; l++) {
            double next = C[l] * A[l + 1];
            if (i == n - 1) A[l] = j - next;
          }
}

int main(void) {
  double A[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  unsigned short C[9] = {1, 2, 1, 2, 1, 2, 1, 2, 1};
  shift(4, 9, A, C);
  for (int i = 0; i < 10; i++) printf("%g\n", A[i]);
}
