// flags: --force --threads --skip-functions main
// After the range that both loops share, what is left of each has no common bound but the tile's.
#include <stdio.h>

void update(int rounds, long n, long m, int j, unsigned short A[72][72], float *B) {
  for (int i = 0; i < rounds; i++)
    if (A[1][1] > 0) {
      for (long k = 0; k < m; k++) A[j][k + 1] += 1;
      for (long k = 0; k < n; k++) A[m - j][k] += k - (int)(B[k] * 9);
    }
}

int main(void) {
  static unsigned short A[72][72];
  static float B[72];
  long sum = 0;
  for (int i = 0; i < 72; i++) A[1][i] = 1, B[i] = i % 5;
  for (int j = 2; j < 30; j++) update(200, 33, 32, j, A, B);
  for (int i = 0; i < 72 * 72; i++) sum += A[i / 72][i % 72] * (i % 11);
  printf("%ld\n", sum);
}
