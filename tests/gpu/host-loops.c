// Sequential loops and wavefronts around kernels.
#include "data.h"

// expect: host t, kernels 2, coalesced B
void relax(int steps, int n, int A[n][n], int B[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) B[i][j] = (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) A[i][j] = B[i][j] % 100;
  }
}

// expect: host wave
void align(int n, int S[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) S[i][j] = (S[i][j] + S[i - 1][j] + S[i][j - 1]) % 1000;
}

// expect: kernels 1
int framed(int first, int n, int seed, int *a) {
  int scale = seed * seed % 7;
  for (int i = n - 1; i >= first; i -= 3) a[i] = a[i] * scale + i;
  int last = 0;
  for (int i = first; i < n; i++) last = (last * 3 + a[i]) % 1000;
  return last;
}

// expect: host k
void eliminate(int n, unsigned L[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      unsigned factor = L[i][k] * L[k][k];
      for (int j = k + 1; j < n; j++) L[i][j] -= factor * L[k][j];
    }
}

int A[21][21], B[21][21], a[600];
unsigned L[13][13];

int main(void) {
  FILL(int, A); FILL(int, B); FILL(int, a); FILL(unsigned, L);
  relax(3, 21, A, B); SHOW(A); SHOW(B);
  align(21, A); SHOW(A);
  printf("%d\n", framed(-290, 300, 11, a + 300)); SHOW(a);
  eliminate(13, L); SHOW(L);
}
