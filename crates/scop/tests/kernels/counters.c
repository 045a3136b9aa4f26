// Loops whose counters take many forms.
#include <stddef.h>
#include <stdint.h>

void size_down(size_t n, double *A) {
  for (size_t i = n; i-- > 0;) // expect: scop depth=1, parallel
    A[i] = A[i] * 2;
  for (size_t i = n - 1; i < n; i--) // expect: scop depth=1, sequential
    A[i] += A[i + 1];
}

void count_off(unsigned n, int *to, const int *from) {
  while (n--) // expect: scop depth=1, parallel
    *to++ = *from++ + 1;
}

void narrow(int n, int A[300]) {
  for (uint8_t c = 0; c < n % 200; c++) // expect: scop depth=1, parallel
    A[c] += c;
  for (short s = 0; s < n; s++) // expect: parallel
    A[s] ^= 5;
  for (int i = 0; i < n; i++) // expect: sequential
    A[(uint8_t)i] = i;
}

void walk(int n, int m, double A[n][m], double B[n][m]) {
  double *p = &A[0][0];
  for (int i = 0; i < n; i++) // expect: scop depth=2, parallel
    for (int j = 0; j < m; j++) // expect: parallel
      *p++ = B[i][j] + j;
}

int derived(int n, int A[200], int B[200]) {
  int k = 3, odd = 1;
  for (int i = 0; i < n; i++) { // expect: scop depth=1, parallel
    A[k] = B[i] + odd;
    k += 2;
    odd += 2;
  }
  return k + odd;
}

void to_end(int n, float A[100]) {
  float *end = A + n;
  for (float *p = A; p != end; ++p) // expect: scop depth=1, parallel
    *p = -*p;
}

int forever(int n, int A[100]) {
  unsigned i = 0;
  for (;;) { // expect: scop depth=1, parallel
    if (i >= (unsigned)n) break;
    A[i] += 7;
    i++;
  }
  return i;
}

int row, column;
void global_counters(int n, int A[70][70]) {
  for (row = 0; row < n; row++) // expect: scop depth=2, parallel
    for (column = 0; column < n; column++) // expect: parallel
      A[row][column] += row - column;
}

void blocked(int n, double A[n][n]) {
  for (int ii = 0; ii < n; ii += 8) // expect: scop depth=3, parallel
    for (int i = ii; i < (ii + 8 < n ? ii + 8 : n); i++) // expect: parallel
      for (int j = 1; j < n; j++) // expect: sequential
        A[i][j] += A[i][j - 1];
}

void halves(int n, int A[100]) {
  for (int i = 0; i < n / 2; i++) { // expect: scop depth=1, parallel
    int t = A[i];
    A[i] = A[n - 1 - i];
    A[n - 1 - i] = t;
  }
}

void sometimes_stepped(int n, int A[100], int B[100]) {
  int k = 0;
  for (int i = 0; i < n; i++) // expect: sequential
    if (B[i] > 0) A[k++] = B[i];
}

void previous(int n, int A[100], int B[100]) {
  int last = n - 1;
  for (int i = 0; i < n; i++) {
    B[i] = A[i] + A[last];
    last = i;
  }
}
