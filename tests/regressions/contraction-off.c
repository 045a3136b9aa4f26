// flags: --fp fast
// Each difference is 0 unless a product and a sum are rounded once.
#include <stdio.h>

volatile double v = 1.0 + 0x1p-30;
#define OFF 0

static double product(double a) { return a * a; }
static double difference(double a, double b) { return a - b; }

static double in_block(double a, double p) {
  {
#pragma STDC FP_CONTRACT OFF
    return a * a - p;
  }
}

__attribute__((optimize("fp-contract=off"))) static double by_attribute(double, double);
static double by_attribute(double a, double p) { return a * a - p; }

#pragma GCC push_options
#pragma GCC optimize("no-fast-math")
static double in_order(int n, double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}
#pragma GCC pop_options

#pragma STDC FP_CONTRACT OFF
static double strict_product(double a) { return a * a; }
static double strict_difference(double a, double b) { return a - b; }
static double around_calls(double a, double p) { return product(a) - p + difference(a * a, p); }
static double after_block(double a, double p) {
  {
#pragma STDC FP_CONTRACT ON
  }
  p -= a * a;
  return p;
}
static void matrix(int n, double a[restrict n][n], double c[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += (k % 2 ? -a[i][k] : a[i][k]) * a[k][j];
}
#pragma STDC FP_CONTRACT ON

static void through_calls(int n, double *restrict a, double *restrict p) {
  for (int i = 0; i < n; i++)
    p[i] = (strict_product(a[i]) - p[i]) + strict_difference(a[i] * a[i], p[i]);
}

double a[64][64], c[64][64], p[64], x[64] = {0x1p60, 1, 1, 1, 1, 1, 1, 1, [63] = -0x1p60};

int main(void) {
  volatile double square = v * v;
  printf("%a %a\n", in_block(v, square), by_attribute(v, square));
  printf("%a %a\n", around_calls(v, square), after_block(v, square));
  for (int i = 0; i < 64; i++) {
    p[i] = square, x[i] += i > 0 && i < 63;
    for (int j = 0; j < 64; j++)
      a[i][j] = v;
  }
  volatile int n = 64;
  through_calls(n, a[0], p);
  matrix(n, a, c);
  printf("%a %a %a %a\n", p[0], p[63], c[17][30], in_order(n, x));
}
