// Exits, branches and error paths.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int early_return(int n, int m, int A[70][70]) {
  for (int i = 0; i < n; i++) // expect: scop depth=2
    for (int j = 0; j < n; j++) {
      if (i + j == m) return i * 100 + A[i][j];
      A[i][j] += j;
    }
  return -1;
}

int leave_both(int n, int A[70][70]) {
  int i, j = 0;
  for (i = 0; i < n; i++) // expect: scop depth=2, parallel
    for (j = 0; j < n; j++) { // expect: parallel
      if (i == 5 && j == 3) goto done;
      A[i][j] *= 3;
    }
  A[0][0] = 1;
done:
  printf("%d\n", j); // expect: rejected
  return i;
}

void checked(int n, int m, double A[70][70]) {
  for (int i = 0; i < n; i++) { // expect: scop depth=2, parallel
    assert(i < 70);
    if (m > 70) {
      fprintf(stderr, "too wide\n");
      exit(1);
    }
    for (int j = 0; j < m; j++) A[i][j] += 1;
  }
}

void checked_data(int n, double *A) {
  for (int i = 0; i < n; i++) {
    if (A[i] > 1e30) abort(); // expect: rejected
    A[i] += 1;
  }
}

void skip_negative(int n, double A[100], double B[100]) {
  for (int i = 0; i < n; i++) { // expect: scop depth=1, parallel
    if (A[i] < 0) continue;
    B[i] += A[i];
  }
}

void skip_zero_rows(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++) // expect: scop depth=3, parallel
    for (int k = 0; k < n; k++)
      if (A[i][k] > 0)
        for (int j = 0; j < n; j++) // expect: parallel
          C[i][j] += A[i][k] * B[k][j];
}

void steps_to_one(int n, unsigned A[100]) {
  for (int i = 0; i < n; i++) { // expect: scop depth=1, parallel
    unsigned x = A[i] % 50 + 1, steps = 0;
    while (x != 1) {
      x = x % 2 ? 3 * x + 1 : x / 2;
      steps++;
    }
    A[i] = steps;
  }
}

void by_case(int n, int A[100]) {
  for (int i = 0; i < n; i++) // expect: scop depth=1, parallel
    switch (i % 3) {
    case 0: A[i] += 1;
    case 1: A[i] *= 2; break;
    default: A[i] = 0;
    }
}

void last_positive(int n, double A[100], double B[100]) {
  double seen = 0;
  for (int i = 0; i < n; i++) { // expect: sequential
    if (A[i] > 0) seen = A[i];
    B[i] = seen;
  }
}

void both_arms(int n, double A[100], double B[100]) {
  double t;
  for (int i = 0; i < n; i++) { // expect: parallel
    if (A[i] > 0) {
      t = A[i];
      A[i] = 0;
    } else {
      t = -1;
    }
    B[i] = t;
  }
}

void optional(int n, double A[100], double *bias) {
  for (int i = 0; i < n; i++) // expect: scop depth=1, parallel
    if (bias) A[i] += bias[i];
}

void device(int n, volatile int *port, int *A) {
  for (int i = 0; i < n; i++)
    A[i] = *port; // expect: rejected
}

void works_then_exits(int n, int A[100]) {
  if (n > 99) {
    for (int i = 0; i < 99; i++) A[i] = i; // expect: scop depth=1, parallel
    exit(A[3]);
  }
}

void last_index(int n, int *last, int A[100]) {
  for (int i = 0; i < n; i++) { // expect: sequential
    A[i] = 0;
    *last = i;
  }
}
