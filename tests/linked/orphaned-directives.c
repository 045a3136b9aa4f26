// flags: --threads
void bump(int n, int *restrict A) {
#pragma omp for
  for (int i = 0; i < n; i++) A[i] += 1;
}

static void add(long *count) {
#pragma omp critical
  *count += 1;
}

void count_often(long *count, int *once) {
  for (int i = 0; i < 200000; i++) add(count);
#pragma omp single
  *once += 1;
#pragma omp master
  *once += 10;
#pragma omp barrier
}
