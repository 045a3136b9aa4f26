// Shared memory and register tiles.
#include "data.h"

// expect: shared A, shared B, register C
void product(int m, int n, int p, float C[m][n], float A[m][p], float B[p][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 1;
      for (int k = 0; k < p; k++) C[i][j] += A[i][k] * B[k][j];
    }
}

// expect: shared A, register G
void gram(int m, int p, float *G, const float *A) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j <= i; j++) {
      float sum = 1;
      for (int k = p - 1; k >= 0; k--) sum += A[i * p + k] * A[j * p + k];
      G[i * m + j] = sum > 9 ? sum : 9;
    }
}

// expect: shared in
void filter(int m, int n, float out[m][n], float in[m][n], float weights[5][5]) {
  for (int y = 2; y < m - 2; y++)
    for (int x = 2; x < n - 2; x++) {
      float sum = 1;
      for (int v = -2; v <= 2; v++)
        for (int u = -2; u <= 2; u++) sum += weights[v + 2][u + 2] * in[y + v][x + u];
      out[y][x] = sum;
    }
}

// expect: shared A
void apply(int m, int p, float *y, float A[m][p], float *x) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++) y[i] += A[i][k] * x[k];
}

// expect: shared A, coalesced T
void transpose(int m, int p, float T[p][m], float A[m][p]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++) T[k][i] = A[i][k];
}

enum { M = 19, N = 35, P = 11 };
float A[M][P], B[P][N], C[M][N], D[M][N], G[M][M], T[P][M], w[5][5], x[P], y[M];

int main(void) {
  FILL(float, A); FILL(float, B); FILL(float, D); FILL(float, w); FILL(float, x); FILL(float, y);
  product(M, N, P, C, A, B); SHOW(C);
  gram(M, P, G[0], A[0]); SHOW(G);
  filter(M, N, D, C, w); SHOW(D);
  apply(M, P, y, A, x); SHOW(y);
  transpose(M, P, T, A); SHOW(T);
}
