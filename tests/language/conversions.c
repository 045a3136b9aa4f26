// Promotions, the usual arithmetic conversions and casts, on constants and on variables.
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TYPE(x) _Generic((x), int: "int", unsigned: "unsigned", long: "long", char: "char", \
  unsigned long: "ulong", long long: "llong", float: "float", double: "double", default: "other")
#define SHOW(x) printf("%s: %s %.17g\n", #x, TYPE(x), (double)(x))
#define ALL(c, uc, s, us, i, u, l, ul, f, d) \
  SHOW(c + uc); SHOW(us * s); SHOW(i + u); SHOW(i < u); SHOW(l < u); SHOW(l + ul); SHOW(-uc); \
  SHOW(~us); SHOW(-u); SHOW(uc << 20); SHOW(i >> 1); SHOW(u >> 1L); SHOW(i / 2); SHOW(i % 4); \
  SHOW(f * i); SHOW(f + d); SHOW(ul + f); SHOW((float)ul); SHOW((double)ul); SHOW((int)d); \
  SHOW((unsigned char)i); SHOW((char)uc); SHOW((bool)f); SHOW((bool)256); SHOW(!d); \
  SHOW(i ? c : u); SHOW(c ? f : l); SHOW((unsigned long)(d * -4e18)); SHOW((unsigned)(f * 4e10f)); \
  SHOW((short)us); SHOW(c == (char)200); SHOW(ul / i); SHOW(ul % 1000); SHOW(abs(i)); SHOW(labs(l))

enum sign { NEGATIVE = -1, POSITIVE = 1 };
enum color { RED, GREEN = 5, BLUE };

int main(void) {
  char c = -56;
  unsigned char uc = 200;
  short s = -300;
  unsigned short us = 65535;
  int i = -7;
  unsigned u = 3;
  long l = -5000000000;
  unsigned long ul = 18446744073709550000u;
  float f = 0.1f;
  double d = -2.75;
  ALL(c, uc, s, us, i, u, l, ul, f, d);
  ALL((char)-56, (unsigned char)200, (short)-300, (unsigned short)65535, -7, 3u, -5000000000,
      18446744073709550000u, 0.1f, -2.75);
  SHOW(2147483648); SHOW(0x80000000); SHOW(1LL + 1L); SHOW('\377'); SHOW(0x1.8p-3); SHOW(017);
  SHOW(sizeof(c + c)); SHOW(sizeof 'a'); SHOW(INT_MIN); SHOW(UINT64_MAX); SHOW(16777217.0f);
  uc += 100, c *= 3, s >>= u, us++, i /= 2.5, u -= 4, f += 1e-9, l %= 7u;
  printf("%d %d %d %d %d %u %a %ld\n", uc, c, s, us, i, u, f, l);
  bool b = 0;
  b += 2, printf("%d", b), b--, printf("%d", b), b--, printf("%d\n", b);
  enum color color = BLUE;
  enum sign sign = NEGATIVE;
  printf("%d %d %d\n", color, color - 7 < 0, sign < 0);
  double zero = 0, nan = NAN, inf = INFINITY;
  printf("%d %d %d %d %d %d\n", isnan(nan), !!isinf(-inf), isfinite(d), !!signbit(-zero),
         nan == nan, nan ? 1 : 0);
  printf("%g %g %g %ld\n", fmin(nan, 1), fabs(-zero), sqrtf(2), lround(2.5));
  return 0;
}
