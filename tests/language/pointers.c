// Arrays of variable length, pointers to rows and to functions, and calls with many arguments.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double trace(int, double[*][*]);
static int late();

static double trace(int n, double A[n][n + 1]) {
  double sum = 0;
  for (; n > 0; n--) sum += A[n - 1][n];
  return sum + sizeof *A;
}
static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int (*pick(int which))(int, int) { return which ? subtract : &add; }
static int fold(int op(int, int), int n, const int v[static n]) {
  return n == 1 ? v[0] : op(fold(op, n - 1, v), v[n - 1]);
}
static double many(int a, float b, long c, double d, char e, short f, unsigned g, int h, int i,
                   double j, double k, double l, double m, double n, double o, float p, long q) {
  return a + b * c - d + e * f + g - h * i + j * k - l + m * n - o + p * q;
}
static int first(int value, ...) { return value; }
static double gather(const char *kinds, va_list list) {
  double sum = 0;
  for (; *kinds; kinds++)
    sum = 2 * sum + (*kinds == 'd' ? va_arg(list, double) : *kinds == 'p' ? *va_arg(list, int *)
                                                                          : va_arg(list, int));
  return sum;
}
double total(const char *kinds, ...) {
  va_list list;
  va_start(list, kinds);
  double sum = gather(kinds, list);
  va_end(list);
  return sum;
}
static int old_style(n, v) int *v, n; { return v[n]; }

int main(void) {
  int n = 3;
  typedef double row[n + 1];
  row *rows = malloc(n * sizeof(row));
  n += 4;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) *(*(rows + i) + j) = i * 10 + j;
  printf("%g %zu %zu %td\n", trace(3, rows), sizeof(row), sizeof(int[n][2]), &rows[2] - rows);
  free(rows);

  int v[] = {5, -1, 9, 3}, (*whole)[4] = &v, *last = (int *)(whole + 1) - 1;
  int (*table[])(int, int) = {add, subtract};
  qsort(v, 4, sizeof *v, ascending);
  printf("%d %d %d %d %d\n", *last, *(last - 2u), table[1](9, 2), (**pick(0))(1, 2),
         fold(pick(1), 4, v));
  void *bytes = v;
  printf("%d %d %d\n", *(int *)(bytes + 4), (int)((uintptr_t)last - (uintptr_t)v), last > v);
  printf("%g %d %d\n", many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17), late(4, 2.f),
         first(1, 2.0, "three"));
  printf("%g %g %d\n", total(""), total("idpi", (char)-3, 0.5f, last, 7), old_style(1, v));
  char text[64];
  int length = snprintf(text, sizeof text, "%5.2f|%-4d|%+ld|%#x|%c|%e|%s", 3.14159f, 42, 7L, 255, 'q',
                        1e-5, __func__);
  printf("%s %d %zu %g %g %g %g %g %g %g %g %g\n", text, length, strlen("a\0b"), 1., 2., 3., 4., 5.,
         6., 7., 8., 9.);
  return 0;
}

static int late(int a, double b) { return a * b; }
