// Least squares by Householder QR factorization of a column-major matrix, and back substitution.
// sizes: rows=320 cols=120
// arguments: rows, cols, doubles_in(rows * (cols + 1), -1, 1), doubles(rows * (cols + 1)), rows, doubles(cols)
#include <math.h>
#include <string.h>

#define A(i, j) a[(i) + (size_t)(j) * lda]

// Leaves the reflector, without its leading 1, in v[1..n) and returns its factor.
static double make_reflector(int n, double *v) {
  double squares = 0.0;
  for (int i = 0; i < n; i++) squares += v[i] * v[i];
  if (squares == 0.0) return 0.0;
  double beta = -copysign(sqrt(squares), v[0]), tau = (beta - v[0]) / beta, scale = 1.0 / (v[0] - beta);
  for (int i = 1; i < n; i++) v[i] *= scale;
  v[0] = beta;
  return tau;
}

static void apply_reflector(int n, const double *v, double tau, double *c) {
  double w = c[0];
  for (int i = 1; i < n; i++) w += v[i] * c[i];
  w *= tau;
  c[0] -= w;
  for (int i = 1; i < n; i++) c[i] -= w * v[i];
}

// Column n of the system is its right-hand side.
void kernel(int m, int n, const double *problem, double *a, int lda, double *x) {
  memcpy(a, problem, (size_t)lda * (n + 1) * sizeof *a);
  for (int k = 0; k < n; k++) {
    double tau = make_reflector(m - k, &A(k, k));
    for (int j = k + 1; j <= n; j++) apply_reflector(m - k, &A(k, k), tau, &A(k, j));
  }
  for (int i = 0; i < n; i++) x[i] = A(i, n);
  for (int j = n - 1; j >= 0; j--) {
    x[j] /= A(j, j);
    for (int i = 0; i < j; i++) x[i] -= x[j] * A(i, j);
  }
}
