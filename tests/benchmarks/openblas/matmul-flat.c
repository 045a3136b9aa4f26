// other/matmul-flat.c as a call to OpenBLAS.
#include <cblas.h>

void kernel(int m, int n, int p, const float *A, const float *B, float *C) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, A, p, B, n, 0, C, n);
}
