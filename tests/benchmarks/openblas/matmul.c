// other/matmul.c as a call to OpenBLAS.
#include <cblas.h>

void kernel(int n, double *A, double *B, double *C) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, B, n, 0, C, n);
}
