// Strides that are 1 at run time, as in the BLAS.
// sizes: n=2000
// arguments: n, 0.25, doubles(n), 1, doubles(n), 1
void kernel(int n, double alpha, const double *x, int incx, double *y, int incy) {
  for (int i = 0, ix = 0, iy = 0; i < n; i++, ix += incx, iy += incy)
    y[iy] += alpha * x[ix];
}
