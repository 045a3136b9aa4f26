// Loops that printed C runs on vector types, at sizes that leave remainders of every width.
#include <math.h>
#include <stdio.h>

enum { N = 45 };
double A[N][N], B[N][N], C[N][N];
float F[N][N], best[N], out[N];
int I[N][N], J[N][N], K[N][N];
signed char bytes[N][N];
unsigned totals[N];

void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void min_plus(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        K[i][j] = I[i][k] + J[k][j] < K[i][j] ? I[i][k] + J[k][j] : K[i][j];
}

void column_maxima(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      best[j] = F[i][j] > best[j] ? F[i][j] : best[j];
}

void mirrored(int n) {
  for (int i = 0; i < n; i++)
    out[n - 1 - i] = best[i] - 2 * F[3][n - 1 - i];
}

void narrow_columns(int n, int shift) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      totals[j] += (unsigned)bytes[i][j] >> shift ^ (unsigned)j;
}

void distances(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      C[0][i] += 1 / sqrt(1 + (A[j][0] - B[i][0]) * (A[j][0] - B[i][0]));
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      I[i][j] = (i * 31 + j * 17) % 23 - 9, J[i][j] = (i * 7 + j * 29) % 19, K[i][j] = 50;
      A[i][j] = I[i][j] / 7.0, B[i][j] = J[i][j] / 3.0, F[i][j] = (float)(I[i][j] * J[i][j]);
      bytes[i][j] = (signed char)(I[i][j] * 9);
    }
  for (int n = N - 9; n <= N; n += 3) {
    product(n), min_plus(n), column_maxima(n), mirrored(n), narrow_columns(n, n % 5), distances(n);
    double sum = 0;
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        sum = sum / 2 + sum / 2.01 + C[i][j] + K[i][j] + out[j] + totals[i] % 1000 + bytes[j][i];
    printf("%a\n", sum);
  }
}
