// Jacobi-preconditioned conjugate gradients on a symmetric sparse matrix, stored as a diagonal and one CSR half.
// sizes: rows=8000 most=16
// arguments: rows, offsets(rows + 1, 6, most), ints(rows * most, 0, rows), doubles_in(rows * most, -1, 0), doubles_in(rows, 20, 30), doubles(rows), doubles(rows), 8
#include <stdlib.h>

typedef struct {
  int n;
  const int *row_start, *column;
  const double *value, *diagonal;
} matrix_t;

static void multiply(const matrix_t *a, const double *x, double *y) {
  for (int i = 0; i < a->n; i++) y[i] = a->diagonal[i] * x[i];
  for (int i = 0; i < a->n; i++) {
    double sum = 0.0, xi = x[i];
    for (int k = a->row_start[i]; k < a->row_start[i + 1]; k++) {
      int j = a->column[k];
      sum += a->value[k] * x[j];
      y[j] += a->value[k] * xi;
    }
    y[i] += sum;
  }
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0.0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void axpy(int n, double alpha, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] += alpha * x[i];
}

void kernel(int n, const int *row_start, const int *column, const double *value, const double *diagonal,
            const double *b, double *x, int iterations) {
  matrix_t a = {n, row_start, column, value, diagonal};
  double *r = malloc(4 * (size_t)n * sizeof *r);
  if (!r) return;
  double *z = r + n, *p = z + n, *ap = p + n, previous = 1.0;
  for (int i = 0; i < n; i++) x[i] = p[i] = 0.0, r[i] = b[i];
  for (int it = 0; it < iterations; it++) {
    for (int i = 0; i < n; i++) z[i] = r[i] / diagonal[i];
    double rz = dot(n, r, z), beta = rz / previous;
    for (int i = 0; i < n; i++) p[i] = z[i] + beta * p[i];
    multiply(&a, p, ap);
    double alpha = rz / dot(n, p, ap);
    axpy(n, alpha, p, x);
    axpy(n, -alpha, ap, r);
    previous = rz;
  }
  free(r);
}
