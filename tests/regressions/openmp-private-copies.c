// flags: --threads
#include <omp.h>
#include <stdio.h>

#define N 300
int A[N][N], row[N], g = 5, hits;

static void scale(int factor) {
  int t, j;
#pragma omp for
  for (int i = 0; i < N; i++) {
    t = i * factor;
    for (j = 0; j < N; j++) A[i][j] += t;
  }
}

int main(void) {
  int t = 7, u = 8, i = -1, j = -2, last = -3, k = -4;
  long sum = 0;
#pragma omp parallel for firstprivate(t, u) private(j, g)
  for (i = 0; i < N; i++) {
    t = i + u;
    g = 2 * t;
    for (j = 0; j < N; j++) A[i][j] = g + j;
  }
  printf("%d %d %d %d %d\n", t, u, i, j, g);
#pragma omp parallel for collapse(2) private(t) lastprivate(last) reduction(+ : sum)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++) {
      t = A[i][j];
      last = t + 1;
      sum += t;
    }
  printf("%d %d %d %d %ld\n", t, i, j, last, sum);
#pragma omp parallel private(u) firstprivate(t)
  {
    u = 1;
    t += u;
    for (int step = 0; step < 3; step++) {
      scale(t);
#pragma omp single
      hits++;
    }
#pragma omp barrier
#pragma omp for private(row)
    for (i = 0; i < N; i++) {
      for (int c = 0; c < N; c++) row[c] = A[i][N - 1 - c];
      for (int c = 0; c < N; c++) A[i][c] = row[c];
#pragma omp atomic
      hits += 2;
    }
#pragma omp sections
    {
#pragma omp section
      A[0][0] += 1;
#pragma omp section
      A[0][1] += 2;
    }
#pragma omp master
    printf("%d\n", t);
  }
#pragma omp simd
  for (k = 0; k < 8; k++) row[k] += k;
  omp_set_num_threads(3);
  printf("%d %d %d %d %d %d %d\n", t, u, i, k, hits, row[3], omp_get_max_threads());
  printf("%d %d %d %d\n", A[0][0], A[0][1], A[N - 1][5], _OPENMP > 0);
}
