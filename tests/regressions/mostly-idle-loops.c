// flags: --skip-functions main
// The scheduler moves `t` into inner loops, which would then be two levels deeper than these.
#include <stdio.h>

void mix(unsigned m, unsigned w, unsigned A[w][w], unsigned B[w][w]) {
  for (unsigned i = 0; i < m; i++) {
    unsigned t = (i + 1) ^ A[0][i + 2];
    for (unsigned j = 2; j < m; j++) A[i][j + 1] += B[1][j] - t;
    for (unsigned j = 1; j < m; j++) {
      unsigned row[w];
      for (int x = 0; x < m; x++) row[x] = t;
      for (int x = 0; x < m; x++) B[j][x] += row[m - 1 - x];
      A[i][j] = B[i + 1][j] - j * t;
      B[i][j] = A[1][1];
    }
  }
}

int main(void) {
  static unsigned A[110][110], B[110][110];
  mix(100, 110, A, B);
  printf("%u %u\n", A[50][7], B[98][99]);
}
