// Marked outer loops: register tiles, lanes across rows, private arrays, threads and unrolling.
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)
#define MARKS(text) PRAGMA(omp text)
#define EACH(i, n) for (long i = 0; i < n; i++)
#define N 75
#define KERNEL(name) static void name(long n, long k, T a[restrict][k], T b[restrict][k], T *restrict x)

KERNEL(tile) {
  MARKS(lanes(LANES)) EACH(j, n) {
    T sum[3];
    MARKS(unroll(3)) EACH(i, 3) sum[i] = a[i][j];
    EACH(p, n) MARKS(unroll(3)) EACH(i, 3) sum[i] += b[i][p] * b[p][j];
    EACH(i, 3) a[i][j] = sum[i];
  }
}

KERNEL(row_sums) {
  MARKS(lanes(LANES)) EACH(i, n) EACH(j, n) x[i] += a[i][j] * b[0][j];
}

KERNEL(recurrences) {
  MARKS(lanes(LANES)) EACH(i, n) {
    for (long j = 1; j < n; j++) a[i][j] = a[i][j - 1] / 2 + a[i][j] + a[i][j + 1];
    for (int j = n - 1; j >= 0; j--) b[i][j] = b[i][j + 1] / 2 - a[i][j];
  }
}

KERNEL(diagonals) {
  MARKS(lanes(LANES)) EACH(i, n) EACH(j, n) a[i + 1][j + 1] = a[i][j] + 1;
}

KERNEL(private_rows) {
  MARKS(lanes(LANES)) EACH(i, n) {
    T row[N];
    EACH(j, n) row[j] = a[j][i] + (j ? row[j - 1] : 0);
    EACH(j, n) b[j][i] = row[n - 1 - j];
  }
}

KERNEL(conditional_loops) {
  MARKS(lanes(LANES)) EACH(i, n) {
    if (n > 20) x[i] += 2;
    if (x[i] > 0) EACH(j, n) a[j][i] -= b[j][0];
  }
}

KERNEL(triangle) {
  MARKS(lanes(LANES)) EACH(i, n) EACH(j, i) x[i] += a[j][i];
}

KERNEL(steps) {
  MARKS(lanes(LANES)) for (long i = 2; i < n; i += 3) x[i] = a[0][i] * i;
  MARKS(unroll(3)) for (long i = 1; i < n; i += 2) x[i] += x[i - 1];
}

KERNEL(shared) {
  T total = 1, common[N];
  EACH(j, n) common[j] = x[j];
  MARKS(threads sum(total)) for (long i = 0; i < n; i += 2) {
    T own[N];
    EACH(j, n) own[j] = b[i][j];
    EACH(p, 9) EACH(j, n) a[i][j] += own[n - 1 - j] + common[j];
    total += a[i][0];
  }
  x[0] = total;
  MARKS(threads lanes(LANES)) EACH(j, n) EACH(p, 40) EACH(i, n) b[i][j] += 1;
}

static void test(const char *name, void (*kernel)(long, long, T (*)[N], T (*)[N], T *)) {
  static T a[N][N], b[N][N], x[N];
  unsigned long hash = 0;
  for (long n = 0; n < N - 1; n += n < 20 ? 1 : 13) {
    EACH(i, N) EACH(j, N) a[i][j] = (i * 7 + j * 3) % 11 - 5, b[i][j] = (i + j * j) % 13, x[j] = j % 5 - 1;
    kernel(n, N, a, b, x);
    EACH(i, N) EACH(j, N) hash = hash * 31 + (long)(64 * (a[i][j] + 3 * b[i][j] + 5 * x[j]));
  }
  printf("%s %lx\n", name, hash);
}

#define TEST(name) test(#name, name)

int main(void) {
  TEST(tile), TEST(row_sums), TEST(recurrences), TEST(diagonals), TEST(private_rows);
  TEST(conditional_loops), TEST(triangle), TEST(steps), TEST(shared);
}
