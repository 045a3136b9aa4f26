// Callees that are modelled in place of their calls, and some that are not.
#include <stdio.h>

static int larger(int a, int b) {
  if (a > b) return a;
  return b;
}
static int at(int i, int j, int n) { return i * n + j; }

void edit_table(int n, int *T) {
  for (int i = 1; i < n; i++) // expect: scop depth=2, sequential
    for (int j = 0; j < n; j++) // expect: parallel
      T[at(i, j, n)] = larger(T[at(i - 1, j, n)], T[at(i, j, n)]);
}

static void add_range(const int *begin, const int *end, double *row) {
  for (int j = *begin; j < *end; j++) row[j] += j;
}
static void add_triangle(int i, double *row) {
  int begin = 0, end = i + 1;
  add_range(&begin, &end, row);
}

void chain(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) // expect: scop depth=2, parallel
    add_triangle(i, A[i]);
}

static void accumulate(double *total, double value) { *total += value; }

double through_pointer(int n, double A[100]) {
  double total = 0;
  for (int i = 0; i < n; i++) // expect: scop depth=1
    accumulate(&total, A[i]);
  return total;
}

static void bump(int *counter) { *counter += 2; }

void hidden_counter(int n, int A[200]) {
  int k = 0;
  for (int i = 0; i < n; i++) { // expect: scop depth=1, parallel
    A[k] = i;
    bump(&k);
  }
}

static void relax(int n, double to[n][n], double from[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++) to[i][j] = (from[i - 1][j] + from[i + 1][j]) / 2;
}

void time_steps(int n, double A[n][n], double B[n][n]) {
  for (int t = 0; t < 3; t++) { // expect: scop depth=3, sequential
    relax(n, B, A);
    relax(n, A, B);
  }
}

static int is_even(int n);
static int is_odd(int n) { return n == 0 ? 0 : is_even(n - 1); }
static int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); }

void mutual(int n, int A[100]) {
  for (int i = 0; i < n; i++)
    A[i] = is_even(i); // expect: rejected
}

static int ticket(void) {
  static int next;
  return next++;
}

void numbered(int n, int A[100]) {
  for (int i = 0; i < n; i++) A[i] = ticket();
}

static void smooth(int n, double to[n + 2][n + 2], double from[n + 2][n + 2]) {
  for (int i = 1; i <= n; i++) // expect: scop depth=2, parallel
    for (int j = 1; j <= n; j++) to[i][j] = from[i - 1][j] + from[i][j + 1];
}

void padded_steps(int n, double A[n + 2][n + 2], double B[n + 2][n + 2]) {
  for (int t = 0; t < 2; t++) { // expect: scop depth=3, sequential
    smooth(n, B, A);
    smooth(n, A, B);
  }
}
