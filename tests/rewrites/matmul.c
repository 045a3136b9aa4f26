#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))

//= reference
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      C[i * n + j] = 0;
      for (int k = 0; k < p; k++)
        C[i * n + j] += A[i * p + k] * B[k * n + j];
    }
}

//= equivalent: a scalar accumulator, other names | for all m, n, p >= 0 | if `C` overlaps no other
void matmul(int rows, int cols, int inner, const double *x, const double *y, double *z) {
  int r, c, t;
  double sum;
  for (r = 0; r < rows; ++r)
    for (c = 0; c < cols; ++c) {
      sum = 0.0;
      for (t = 0; t < inner; ++t) sum = y[c + cols * t] * x[r * inner + t] + sum;
      z[r * cols + c] = sum;
    }
}

//= equivalent: two-dimensional subscripts, interchanged
void matmul(int m, int n, int p, const double A[m][p], const double B[p][n], double C[m][n]) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) C[i][j] = 0;
    for (int k = 0; k < p; k++) {
      double a = A[i][k];
      for (int j = 0; j < n; j++) C[i][j] += a * B[k][j];
    }
  }
}

//= equivalent: memset and tiles with min
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  memset(C, 0, (size_t)m * n * sizeof(double));
  for (int ii = 0; ii < m; ii += 32)
    for (int kk = 0; kk < p; kk += 16)
      for (int jj = 0; jj < n; jj += 64)
        for (int i = ii; i < MIN(ii + 32, m); i++)
          for (int k = kk; k < MIN(kk + 16, p); k++)
            for (int j = jj; j < MIN(jj + 64, n); j++)
              C[i * n + j] += A[i * p + k] * B[k * n + j];
}

//= equivalent: a flat loop to clear, tiles with && and with clamped ends
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  const int T = 8;
  for (int i = 0; i < m * n; i++) C[i] = 0.0;
  for (int i0 = 0; i0 < m; i0 += T)
    for (int j0 = 0; j0 < n; j0 += T) {
      int j1 = j0 + T;
      if (j1 > n) j1 = n;
      for (int k0 = 0; k0 < p; k0 += T)
        for (int i = i0; i < i0 + T && i < m; i++)
          for (int j = j0; j < j1; j++) {
            double s = C[i * n + j];
            for (int k = k0; k < k0 + T && k < p; k++) s += A[i * p + k] * B[k * n + j];
            C[i * n + j] = s;
          }
    }
}

//= different: a flat loop to clear, and a wrong subscript
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m * n; i++) C[i] = 0.0;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++) C[i * n + j] += A[k * p + k] * B[k * n + j];
}

//= equivalent: numbered tiles with guards, break and continue
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int bi = 0; bi < (m + 3) / 4; bi++)
    for (int bj = 0; bj < (n + 7) / 8; bj++)
      for (int u = 0; u < 4; u++) {
        int i = bi * 4 + u;
        if (i >= m) break;
        for (int v = 0; v < 8; v++) {
          int j = bj * 8 + v;
          if (j >= n) continue;
          double s = 0;
          for (int bk = 0; bk < p; bk += 4)
            for (int w = 0; w < 4; w++)
              if (bk + w < p) s += A[i * p + bk + w] * B[(bk + w) * n + j];
          C[i * n + j] = s;
        }
      }
}

//= equivalent: unroll-and-jam with both remainders
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  int i = 0;
  for (; i + 1 < m; i += 2) {
    int j = 0;
    for (; j + 2 <= n; j += 2) {
      double c00 = 0, c01 = 0, c10 = 0, c11 = 0;
      for (int k = 0; k < p; k++) {
        double a0 = A[i * p + k], a1 = A[(i + 1) * p + k];
        double b0 = B[k * n + j], b1 = B[k * n + j + 1];
        c00 += a0 * b0; c01 += a0 * b1;
        c10 += a1 * b0; c11 += a1 * b1;
      }
      C[i * n + j] = c00; C[i * n + j + 1] = c01;
      C[(i + 1) * n + j] = c10; C[(i + 1) * n + j + 1] = c11;
    }
    for (; j < n; j++) {
      double c0 = 0, c1 = 0;
      for (int k = 0; k < p; k++) {
        c0 += A[i * p + k] * B[k * n + j];
        c1 += A[i * p + p + k] * B[k * n + j];
      }
      C[i * n + j] = c0;
      C[i * n + n + j] = c1;
    }
  }
  for (; i < m; i++)
    for (int j = 0; j < n; j++) {
      double c = 0;
      for (int k = 0; k < p; k++) c += A[i * p + k] * B[k * n + j];
      C[i * n + j] = c;
    }
}

//= equivalent: a transposed copy and a helper | allocations succeed
static double dot(const double *x, const double *y, int count) {
  double s = 0;
  while (count--) s += *x++ * *y++;
  return s;
}
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  double *Bt = malloc(sizeof(double) * n * p);
  if (!Bt) return;
  for (int k = 0; k < p; k++)
    for (int j = 0; j < n; j++) Bt[j * p + k] = B[k * n + j];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) *C++ = dot(A + i * p, &Bt[j * p], p);
  free(Bt);
}

//= equivalent: a packed tile whose rows are as long as the tile
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  double packed[16 * 24];
  for (int i = 0; i < m; i++) memset(&C[i * n], 0, n * sizeof *C);
  for (int jj = 0; jj < n; jj += 24) {
    int nb = MIN(24, n - jj);
    for (int kk = 0; kk < p; kk += 16) {
      int kb = MIN(16, p - kk);
      for (int k = 0; k < kb; k++)
        memcpy(packed + k * nb, B + (kk + k) * n + jj, nb * sizeof(double));
      for (int i = 0; i < m; i++)
        for (int k = 0; k < kb; k++)
          for (int j = 0; j < nb; j++)
            C[i * n + jj + j] += A[i * p + kk + k] * packed[k * nb + j];
    }
  }
}

//= equivalent: padded panels and a micro-kernel, as in BLIS
enum { MR = 4, NR = 4, KC = 32, MC = 16, NC = 16 };
static void pack_a(int mc, int kc, const double *A, int lda, double *to) {
  for (int i = 0; i < mc; i += MR)
    for (int k = 0; k < kc; k++)
      for (int r = 0; r < MR; r++) *to++ = i + r < mc ? A[(i + r) * lda + k] : 0.0;
}
static void pack_b(int kc, int nc, const double *B, int ldb, double *to) {
  for (int j = 0; j < nc; j += NR)
    for (int k = 0; k < kc; k++)
      for (int c = 0; c < NR; c++) *to++ = j + c < nc ? B[k * ldb + j + c] : 0.0;
}
static void micro(int kc, const double *a, const double *b, double *C, int ldc, int mr, int nr) {
  double acc[MR][NR] = {{0}};
  for (int r = 0; r < mr; r++)
    for (int c = 0; c < nr; c++) acc[r][c] = C[r * ldc + c];
  for (int k = 0; k < kc; k++, a += MR, b += NR)
    for (int r = 0; r < MR; r++)
      for (int c = 0; c < NR; c++) acc[r][c] += a[r] * b[c];
  for (int r = 0; r < mr; r++)
    for (int c = 0; c < nr; c++) C[r * ldc + c] = acc[r][c];
}
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  static double Ap[MC * KC], Bp[KC * NC];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) C[i * n + j] = 0;
  for (int jc = 0; jc < n; jc += NC) {
    int nc = MIN(NC, n - jc);
    for (int pc = 0; pc < p; pc += KC) {
      int kc = MIN(KC, p - pc);
      pack_b(kc, nc, B + pc * n + jc, n, Bp);
      for (int ic = 0; ic < m; ic += MC) {
        int mc = MIN(MC, m - ic);
        pack_a(mc, kc, A + ic * p + pc, p, Ap);
        for (int jr = 0; jr < nc; jr += NR)
          for (int ir = 0; ir < mc; ir += MR)
            micro(kc, Ap + ir * kc, Bp + jr * kc, C + (ic + ir) * n + jc + jr, n,
                  MIN(MR, mc - ir), MIN(NR, nc - jr));
      }
    }
  }
}

//= equivalent: size_t, row pointers and a row buffer
void matmul(size_t m, size_t n, size_t p, const double *A, const double *B, double *C) {
  double *row = calloc(n + 1, sizeof(double));
  for (size_t i = 0; i != m; ++i, A += p) {
    const double *b = B;
    for (size_t k = 0; k < p; ++k) {
      size_t j;
      for (j = 0; j < (n & ~(size_t)3); j += 4) {
        row[j] += A[k] * b[j];
        row[j + 1] += A[k] * b[j + 1];
        row[j + 2] += A[k] * b[j + 2];
        row[j + 3] += A[k] * b[j + 3];
      }
      for (; j < n; j++) row[j] += A[k] * b[j];
      b += n;
    }
    for (size_t j = 0; j < n; j++) {
      C[i * n + j] = row[j];
      row[j] = 0;
    }
  }
  free(row);
}

//= equivalent: collapsed loops
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int e = 0; e < m * n; e++) {
    int i = e / n, j = e % n;
    double s = 0;
    for (int k = 0; k < p; k++) s += A[i * p + k] * B[k * n + j];
    C[e] = s;
  }
}

//= equivalent fast: a partial sum for each tile | reordered
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  memset(C, 0, sizeof(double) * m * n);
  for (int kk = 0; kk < p; kk += 8)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        double s = 0;
        for (int k = kk; k < MIN(kk + 8, p); k++) s += A[i * p + k] * B[k * n + j];
        C[i * n + j] += s;
      }
}

//= different: the same under strict rules | with p <= 8 | p = 1
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  memset(C, 0, sizeof(double) * m * n);
  for (int kk = 0; kk < p; kk += 8)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        double s = kk == 0 ? C[i * n + j] : 0;
        for (int k = kk; k < MIN(kk + 8, p); k++) s += A[i * p + k] * B[k * n + j];
        if (kk == 0) C[i * n + j] = s; else C[i * n + j] += s;
      }
}

//= different: cleared in each tile of 256 | m = 1, n = 1, p = 257 | C[0] | p <= 256
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  if (p == 0) memset(C, 0, sizeof(double) * m * n);
  for (int kk = 0; kk < p; kk += 256)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        double s = 0;
        for (int k = kk; k < MIN(kk + 256, p); k++) s += A[i * p + k] * B[k * n + j];
        C[i * n + j] = s;
      }
}

//= different: a row buffer of fixed length | n = 513 | out of bounds | n <= 512
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  double row[512];
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) row[j] = 0;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++) row[j] += A[i * p + k] * B[k * n + j];
    memcpy(C + i * n, row, n * sizeof(double));
  }
}

//= different: the stride of the wrong matrix | m = 2
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < p; k++) s += A[i * n + k] * B[k * n + j];
      C[i * n + j] = s;
    }
}

//= different: a float accumulator | m = 1, n = 1, p = 1
void matmul(int m, int n, int p, const double *A, const double *B, double *C) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < p; k++) s += A[i * p + k] * B[k * n + j];
      C[i * n + j] = s;
    }
}

//= reference
void gemm(int M, int N, int K, float alpha, const float *A, int lda, const float *B, int ldb,
          float beta, float *C, int ldc) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      float s = 0;
      for (int k = 0; k < K; k++) s += A[i * lda + k] * B[k * ldb + j];
      C[i * ldc + j] = alpha * s + beta * C[i * ldc + j];
    }
}

//= equivalent: leading dimensions, a tile of accumulators | N
void gemm(int M, int N, int K, float alpha, const float *A, int lda, const float *B, int ldb,
          float beta, float *C, int ldc) {
  for (int j0 = 0; j0 < N; j0 += 8)
    for (int i0 = 0; i0 < M; i0 += 4) {
      float acc[4][8];
      int h = M - i0 < 4 ? M - i0 : 4, w = N - j0 < 8 ? N - j0 : 8;
      memset(acc, 0, sizeof acc);
      for (int k = 0; k < K; k++)
        for (int i = 0; i < h; i++)
          for (int j = 0; j < w; j++) acc[i][j] += A[(i0 + i) * lda + k] * B[k * ldb + j0 + j];
      for (int i = 0; i < h; i++) {
        float *c = C + (i0 + i) * ldc + j0;
        for (int j = 0; j < w; j++) c[j] = c[j] * beta + acc[i][j] * alpha;
      }
    }
}

//= different: a short cut for beta = 0, which NaNs and zeros show | beta =
void gemm(int M, int N, int K, float alpha, const float *A, int lda, const float *B, int ldb,
          float beta, float *C, int ldc) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      float s = 0;
      for (int k = 0; k < K; k++) s += A[i * lda + k] * B[k * ldb + j];
      if (beta == 0) C[i * ldc + j] = alpha * s;
      else C[i * ldc + j] = alpha * s + beta * C[i * ldc + j];
    }
}

//= equivalent fast: scaled first, then updated in place | reordered
void gemm(int M, int N, int K, float alpha, const float *A, int lda, const float *B, int ldb,
          float beta, float *C, int ldc) {
  for (int i = 0; i < M; i++) {
    for (int j = 0; j < N; j++) C[i * ldc + j] *= beta;
    for (int j = 0; j < N; j++) {
      float even = 0, odd = 0;
      int k;
      for (k = 0; k < K - 1; k += 2) {
        even += A[i * lda + k] * B[k * ldb + j];
        odd += A[i * lda + k + 1] * B[(k + 1) * ldb + j];
      }
      if (k < K) even += A[i * lda + k] * B[k * ldb + j];
      C[i * ldc + j] += alpha * (even + odd);
    }
  }
}

//= reference
#define N 96
double A[N][N], B[N][N], C[N][N];
void square(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) C[i][j] += A[i][k] * B[k][j];
}

//= equivalent: globals of a fixed size, in whole tiles | as the declarations promise
#define N 96
double A[N][N], B[N][N], C[N][N];
static double panel[16][16];
void square(void) {
  for (int kk = 0; kk < N; kk += 16)
    for (int jj = 0; jj < N; jj += 16) {
      for (int k = 0; k < 16; k++)
        for (int j = 0; j < 16; j++) panel[j][k] = B[kk + k][jj + j];
      for (int i = 0; i < N; i++)
        for (int j = 0; j < 16; j++)
          for (int k = 0; k < 16; k++) C[i][jj + j] += A[i][kk + k] * panel[j][k];
    }
}

//= different: a tile that does not divide the size | C[0][0]
#define N 96
double A[N][N], B[N][N], C[N][N];
void square(void) {
  for (int kk = 0; kk + 20 <= N; kk += 20)
    for (int i = 0; i < N; i++)
      for (int k = kk; k < kk + 20; k++)
        for (int j = 0; j < N; j++) C[i][j] += A[i][k] * B[k][j];
}
