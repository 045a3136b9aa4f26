// Stencils whose rows start at every place in a cache line, and whose result may lie just beside them.
#include <stdio.h>

#define SIZE 2400
static double wide[2 * SIZE];
static float narrow[2 * SIZE];

#define STENCILS(type)                                                                       \
  static void cross_##type(int n, int w, const type *u, type *v) {                           \
    for (int x = 0; x < n; x++) v[x] = (u[x - w] + u[x - 1] + u[x] + u[x + 2] + u[x + w]) * (type)0.2;\
  }                                                                                          \
  static void rows_##type(int n, int w, const type *u, type *restrict v) {                   \
    for (int x = 0; x < n; x++) v[x] = (u[x] - u[x - w]) * u[x + w] * (type)0.001 + u[x] * (type)0.5;\
  }                                                                                          \
  static void far_##type(int n, int w, const type *restrict u, type *v) {                    \
    for (int x = 0; x < n; x++) v[x] = (u[x - 15] + u[x - 8] + u[x - 3] + u[x] + u[x + 5]) * (type)0.2;\
  }                                                                                          \
  static void ahead_##type(int n, int w, const type *u, type *v) {                           \
    for (int x = 0; x < n; x++) v[x] = (v[x] + v[x + 1] + v[x + 6]) * (type)0.25 + 1;        \
  }                                                                                          \
  static void run_##type(type *data) {                                                       \
    void (*volatile kernels[])(int, int, const type *, type *) = {                           \
        cross_##type, rows_##type, far_##type, ahead_##type};                                \
    double sum = 0;                                                                          \
    for (int shift = 0; shift < 17; shift++) {                                               \
      for (int i = 0; i < 800; i++) data[i] = i * 37 % 101;                                  \
      type *u = data + 256 + shift, *v = data + SIZE + shift % 5;                            \
      int n = 150 + shift, w = 160 + (shift % 3 ? shift : 0);                                \
      kernels[0](n, w, u, v);                                                                \
      kernels[1](n, w, u, v + 200);                                                          \
      kernels[2](n, w, u, v + 400);                                                          \
      kernels[0](n, w, u, u + 9 * shift - 40);                                               \
      kernels[3](n, w, u, u + 200);                                                          \
      for (int i = 0; i < 600; i++) sum += v[i] * (i % 7) + u[i - 100];                      \
      printf("%a\n", sum);                                                                   \
    }                                                                                        \
  }

STENCILS(double)
STENCILS(float)

int main(void) {
  run_double(wide);
  run_float(narrow);
  return 0;
}
