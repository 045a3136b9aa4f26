/* Tiny loops start no threads, and threaded ones need neither a large stack nor the heap. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>

#define N 300
void product(int n, double C[n][n], double A[n][n], double B[n][n]);
void mix_rows(int n, int m, double A[n][m], double *sum);
void add_one(int n, int m, int **a, int **b);
double A[N][N], B[N][N], C[N][N], wide[64][4000], sum[4000];

static size_t largest = -1;
void *__libc_malloc(size_t);
void *malloc(size_t size) { return size > largest ? 0 : __libc_malloc(size); }

static int threads(void) {
  char line[200];
  int count = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) sscanf(line, "Threads: %d", &count);
  return count;
}

static void run(void) {
  for (int i = 0; i < N * N; i++) A[i / N][i % N] = i % 7, B[i / N][i % N] = i % 5;
  for (int i = 0; i < 64 * 4000; i++) wide[i / 4000][i % 4000] = i % 11;
  product(N, C, A, B);
  mix_rows(64, 4000, wide, sum);
  double total = 0;
  for (int i = 0; i < N * N; i++) total += C[i / N][i % N] * (i % 13) + wide[i % 64][i % 4000];
  printf("%.0f %.0f\n", total, sum[17]);
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 48 << 10);
  pthread_setattr_default_np(&small);

  int x[4] = {0}, y[4] = {1, 2, 3, 4}, *a[] = {x, x}, *b[] = {y, y};
  add_one(2, 4, a, b);
  product(3, C, A, B);
  printf("%d %d\n", x[3], threads());
  run();
  largest = 20000;
  run();
}
