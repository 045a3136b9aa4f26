/* Calls a kernel for one size, and sums up what it leaves. */
#include <stdint.h>
#include <stdio.h>

enum { LENGTH = 1000 };

void (*guard)(void *, long, int);

static uint64_t state, checksum;

static int below(int limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % limit;
}

static void keep(double value) {
  union { double real; uint64_t bits; } both = {value};
  checksum = (checksum ^ checksum >> 29) * 1000003 + (value == value ? both.bits : 0);
}

/* A plan is the rows, the two sizes, and where `out` starts in `a`, or -1 if they are apart. Half of
   the calls have only a few values, and in floating point both zeros. */
#define RUN(seed, T, calls) \
  static void run_##seed(void) { \
    static T a[LENGTH], b[LENGTH], c[LENGTH]; \
    state = seed, checksum = 0; \
    for (int call = 0; call < calls; call++) { \
      const int *plan = plan_##seed[call], values = below(2) ? 200 : 2; \
      for (int i = 0; i < (plan[0] + 3) * 20; i++) { \
        a[i] = below(values), b[i] = below(values), c[i] = 1; \
        if ((T)0.5 && below(3)) a[i] = -a[i] / 64, b[i] /= 64; \
      } \
      keep(kernel_##seed(plan[0], plan[1], plan[2], a, b, plan[3] < 0 ? c : a + plan[3])); \
      for (int i = 0; i < (plan[0] + 3) * 20; i++) keep(a[i]), keep(c[i]); \
    } \
    printf("%d %lx\n", seed, checksum); \
  }
