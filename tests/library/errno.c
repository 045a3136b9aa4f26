// What each math function does to errno, at the edges of its domain and range.
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

double edges[] = {0, 1, -1, 2, -2, 0.5, -2.5, 100, -100, 200, -200.5, 720, -720, 2000, -2000.5,
                  1e30, 1e-30, 1e300, -1e300, 1e-300, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN};
enum { COUNT = sizeof edges / sizeof *edges };

#define TRY(call) (errno = 0, (void)(call), putchar(errno == EDOM ? 'D' : errno == ERANGE ? 'R' : '.'))
#define ROW(name, call) printf("\n%s ", name); for (int i = 0; i < COUNT; i++) TRY(call);
#define ONE(g) ROW(#g, sink = g(edges[i])) ROW(#g "f", sink = g##f(edges[i]))
#define TWO(g) for (int j = 0; j < COUNT; j++) { \
  ROW(#g, sink = g(edges[i], edges[j])) ROW(#g "f", sink = g##f(edges[i], edges[j])) }

volatile double sink;

int main(void) {
  ONE(sqrt) ONE(cbrt) ONE(exp) ONE(exp2) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p)
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh)
  ONE(asinh) ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc) ONE(tgamma) ONE(lgamma) ONE(logb) ONE(ilogb)
  TWO(pow) TWO(fmod) TWO(remainder) TWO(hypot) TWO(atan2) TWO(fdim) TWO(nextafter)
  ROW("ldexp", sink = ldexp(edges[i], 900)) ROW("ldexpf", sink = ldexpf(edges[i], -140))

  errno = 0;
  sqrt(edges[2]);
  printf("\nunused: %m\n");
  errno = 0;
  sink = edges[0] && log(edges[2]);
  printf("not evaluated: %d\n", errno);
  for (int code = -1; code < 136; code++) puts(strerror(code));
}
