// Lanes that gather neighboring cells load them as one word, of every size and at every place.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 75, CELLS = 40 };
static int place[N];

#define KERNEL(name, T, Sum, expression)                                              \
  __attribute__((noinline)) static void name(int n, const T *t, Sum *restrict out) {  \
    for (int i = 0; i < n; i++) {                                                     \
      const T *p = t + place[i];                                                      \
      out[i] = expression;                                                            \
    }                                                                                 \
  }                                                                                   \
  static void show_##name(void) {                                                     \
    T *t = malloc((CELLS + 4) * sizeof *t);                                           \
    Sum out[N];                                                                       \
    unsigned long hash = 0;                                                           \
    for (int i = 0; i < CELLS + 4; i++) t[i] = (T)(i * 7919 % 65521 - 30000);         \
    name(N, t, out);                                                                  \
    for (int i = 0; i < N; i++) hash = hash * 1000003 + (long)out[i];                 \
    printf(#name " %lu\n", hash);                                                     \
    free(t);                                                                          \
  }

#define SHAPES(name, T, Sum)                                                  \
  KERNEL(name##_pair, T, Sum, p[1] * 3 - p[0])                                \
  KERNEL(name##_three, T, Sum, p[2] * 5 + p[0] * 3 - p[1])                    \
  KERNEL(name##_ends, T, Sum, p[0] * 3 - p[3])                                \
  KERNEL(name##_five, T, Sum, p[0] * 7 + p[1] * 5 - p[2] * 3 + p[3] * 2 - p[4])
#define SHOW(name) show_##name##_pair(), show_##name##_three(), show_##name##_ends(), show_##name##_five()

SHAPES(u8, uint8_t, int)
SHAPES(bytes, uint8_t, uint8_t)
SHAPES(i8, int8_t, short)
SHAPES(u16, uint16_t, long)
SHAPES(i16, int16_t, int)
SHAPES(i32, int, int)
SHAPES(f32, float, double)
SHAPES(f64, double, double)

int main(void) {
  for (int i = 0; i < N; i++) place[i] = i * 17 % CELLS;
  SHOW(u8), SHOW(bytes), SHOW(i8), SHOW(u16), SHOW(i16), SHOW(i32), SHOW(f32), SHOW(f64);
}
