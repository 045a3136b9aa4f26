// Prints the greatest error of each vector function in units of the last place, against the C
// library's function of the next wider type. A wrong NaN or sign counts as an infinite error.
// DOUBLE chooses the type, and BATCHES the number of batches of random inputs.
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <tgmath.h>

#if DOUBLE
typedef double real;
typedef long double wide;
#define LIMIT(name) DBL_##name
#else
typedef float real;
typedef double wide;
#define LIMIT(name) FLT_##name
#endif

#define FUNCTIONS(F) \
  F(exp, x) F(exp2, x) F(log, x) F(log2, x) F(log10, x) F(sin, x) F(cos, x) F(tanh, x) F(pow, x, y)
#define DECLARE(name, ...)                                \
  void vector_##name(long, real *, real *, real *);       \
  static wide exact_##name(wide x, wide y) { return name(__VA_ARGS__); }
#define ENTRY(name, ...) {#name, vector_##name, exact_##name},
FUNCTIONS(DECLARE)

static struct function {
  const char *name;
  void (*vector)(long, real *, real *, real *);
  wide (*exact)(wide, wide);
  double error;
  real x, y;
} functions[] = {FUNCTIONS(ENTRY)};

enum { BATCH = 4096 };
static _Alignas(64) real xs[BATCH], ys[BATCH], results[BATCH];

static double error_of(real result, wide exact) {
  if (isnan(exact) || isnan(result)) return isnan(exact) && isnan(result) ? 0 : INFINITY;
  if (!signbit(exact) != !signbit(result)) return INFINITY;
  if (result == (real)exact && isinf(result)) return 0;
  if (exact == 0) return result == 0 ? 0 : INFINITY;
  // Infinity is the number after the greatest.
  wide value = isinf(result) ? copysign(ldexp((wide)1, LIMIT(MAX_EXP)), exact) : result;
  int place = ilogb(fmin(fmax(fabs(exact), LIMIT(MIN)), LIMIT(MAX))) - LIMIT(MANT_DIG) + 1;
  return ldexp(fabs(value - exact), -place);
}

static void measure(struct function *f) {
  f->vector(BATCH, results, xs, ys);
  for (int i = 0; i < BATCH; i++) {
    double error = error_of(results[i], f->exact(xs[i], ys[i]));
    if (error > f->error) f->error = error, f->x = xs[i], f->y = ys[i];
  }
}

static uint64_t state;

static uint64_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 32;
}

static wide between(wide low, wide high) { return low + (high - low) * (next() * (wide)0x1p-64); }

static real draw(int kind) {
  union { uint64_t bits; real number; } any = {next()};
  switch (kind % 8) {
  case 0: return any.number;
  case 1: return between(-1, 1);
  case 2: return between(0.5, 2);
  case 3: return between(-1.1, 1.1) * LIMIT(MAX_EXP);
  case 4: return 1 + ldexp(between(-1, 1), -(int)(next() % LIMIT(MANT_DIG)));
  case 5: return ldexp(between(-1, 1), (int)(next() % 64) - 32);
  case 6: return floor(exp2(between(0, DOUBLE ? 31 : 17))) * acos((wide)0);
  default: return between(-20, 20);
  }
}

int main(void) {
  const real big = 1 / LIMIT(EPSILON);
  const real edges[32] = {
      0, LIMIT(TRUE_MIN), LIMIT(MIN) / 3, LIMIT(MIN), 1e-20, 0.3, 0.5, 0.6, 1 - 0.5 / big, 1,
      1 + 1 / big, 1.5, 2, 2.5, 3, 4, 10, LIMIT(MAX_EXP), log(LIMIT(MAX)), -log(LIMIT(TRUE_MIN)),
      -log2(LIMIT(TRUE_MIN)), 1e10, big - 1, big - 0.5, big, big + 1, 2 * big - 1, 2 * big,
      2 * big + 2, LIMIT(MAX), INFINITY, NAN};
  for (struct function *f = functions; f < (&functions)[1]; f++) {
    for (int i = 0; i < BATCH; i++) {
      xs[i] = i & 32 ? -edges[i % 32] : edges[i % 32];
      ys[i] = i & 2048 ? -edges[i / 64 % 32] : edges[i / 64 % 32];
    }
    measure(f);
    for (int batch = 0; batch < BATCHES; batch++) {
      for (int i = 0; i < BATCH; i++) {
        xs[i] = draw(batch);
        if (f->exact != exact_pow) continue;
        // Powers from below the least number to above the greatest, half of them whole.
        ys[i] = between(-1.2, 1.05) * LIMIT(MAX_EXP) / log2(fabs(xs[i]));
        if (i % 2) ys[i] = rint(ys[i]);
      }
      measure(f);
    }
    printf("%s %.2f at %a, %a\n", f->name, f->error, (double)f->x, (double)f->y);
  }
}
