// The user's directives stay, and what they leave free is rewritten.
// build: -fopenmp
#include <stdio.h>
#ifdef _OPENMP
#define PARALLEL _Pragma("omp parallel for")
#else
#define PARALLEL
#endif
static double A[12][12][12];
static void print(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * (i % 11 + 1);
  printf("%.17g\n", sum);
}

static void planes(int n) {
#pragma omp parallel for
  for (int p = 0; p < n; p++) // left: OpenMP directive
    for (int j = 0; j < n; j++) // rewritten
      for (int i = 0; i < n; i++) A[p][i][j] = p + i * j;
}

static void collapsed(int n) {
#pragma omp parallel for collapse(2)
  for (int p = 0; p < n; p++)
    for (int j = 0; j < n; j++) // left: OpenMP directive
      for (int i = 0; i < n; i++) A[p][j][i] += 1; // rewritten
}

static void hidden(int n) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int p = 0; p < n; p++) A[p][0][0] += 1; // left: OpenMP directive
  PARALLEL
  for (int p = 0; p < n; p++) A[p][0][1] += 1; // left: may be a pragma
}

static void orphan(int n, int p) {
#pragma omp for
  for (int i = 0; i < n; i++) A[p][i][2] += 1;
}

static void team(int n) {
#pragma omp parallel
  {
    for (int p = 0; p < n; p++) orphan(n, p); // left: has OpenMP directives
  }
}

static double kept(int n) {
  double t = 0;
  for (int i = 0; i < n; i++) { // rewritten
    t = A[1][i][3];
    A[2][i][3] = t;
  }
#pragma omp parallel private(t)
  {
    t = 1;
    (void)t;
  }
  return t;
}

int main(void) {
  planes(12);
  collapsed(12);
  hidden(12);
  team(12);
  printf("%g\n", kept(12));
  print(12 * 12 * 12, &A[0][0][0]);
}
