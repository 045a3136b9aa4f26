// What other flags make of the file.
// build: -DN=17 -DTRACE -DSINGLE
// build: -DSHIFT -DONCE -funsigned-char
#include <stdio.h>
#ifndef N
#define N 24
#endif
#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif
enum { WIDTH = N + 1 };
static double A[N][WIDTH];
static char bytes[N];
static void print(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * (i % 11 + 1);
  printf("%.17g\n", sum);
}

static void sized(void) {
  for (int j = 0; j < WIDTH; j++) // rewritten
    for (int i = 0; i < N; i++) A[i][j] = (real)0.1 * i + j;
}

static void traced(int n) {
  int i, j;
  double last = 0;
  for (j = 0; j < n; j++) // rewritten
    for (i = 0; i < n; i++) {
      last = A[i][j];
      A[i][j] = last * 2;
    }
#ifdef TRACE
  printf("%d %g\n", j, last);
#endif
}

static void shifted(int n) {
  for (int j = 0; j < n; j++) // rewritten
    for (int i = 0; i < n; i++) {
#ifdef SHIFT
      A[i][j] += A[j][i];
#else
      A[i][j] += 1;
#endif
    }
}

static void cut(int n) {
#ifdef ONCE
  for (int i = 0; i < 1; i++)
#else
  for (int i = 0; i < n; i++) // left: an `#if` decides
#endif
    A[i][0] += n;
}

static void signs(int n) {
  bytes[1] = (char)200;
  for (int j = 0; j < n; j++) // rewritten
    for (int i = 0; i < n; i++) A[i][j] += bytes[i];
}

#define STEP 2
static double step(void) { return STEP; }
#undef STEP
static void undefined(int n) {
  for (int i = 0; i < n; i++) A[i][1] += step(); // left: `STEP`
}

int main(void) {
  sized();
  traced(N);
  shifted(N);
  cut(N);
  signs(N);
  undefined(N);
  print(N * WIDTH, &A[0][0]);
  printf("%d\n", __LINE__);
}
