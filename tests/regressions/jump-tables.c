// Switches that become tables: with holes, at the ends of their types, nested, and very long.
#include <limits.h>
#include <stdio.h>

#define ARMS(first) \
  case first: r += 3; \
  case first + 1: r *= 5; break; \
  case first + 2: return r - 1; \
  case first + 4 ... first + 6: r ^= 77; \
  default: r += 1000; break; \
  case first + 7: case first + 9: break; \
  case first + 10: r = -r;
#define SWITCH(name, type, first) \
  __attribute__((noinline)) static long name(type x, long r) { \
    switch (x) { ARMS(first) } \
    return r; \
  }
SWITCH(from_zero, int, 0)
SWITCH(negative, int, -5)
SWITCH(lowest, int, INT_MIN)
SWITCH(highest, unsigned, UINT_MAX - 10)
SWITCH(across_the_sign, unsigned, 0x7FFFFFFCu)
SWITCH(wide, long, 0)
SWITCH(far, unsigned long, 0xFFFFFFFF00000000)

__attribute__((noinline)) static double picks(int x) {
  int a = -1;
  double b = 0.5;
  switch (x - 3) {
  case 0: a = 7, b = 1.5; break;
  case 1: a = -9; break;
  case 2: b = -2; break;
  case 4: a = 100, b = 8; break;
  case 5: a = 2; break;
  case 7: a = 3; break;
  }
  return a * b;
}

__attribute__((noinline)) static long returns(long x) {
  switch (x) {
  default: return 0;
  case 1: return 1l << 40;
  case 2: return -2;
  case 3: return 30;
  case 5: return 31;
  case 6: return 28;
  case 1000000: return 5;
  }
}

#define TWO(n) case 3 * (n): r += n; case 3 * (n) + 1: r *= 3; if (r & 4) break;
#define TEN(n) TWO(n) TWO(n + 1) TWO(n + 2) TWO(n + 3) TWO(n + 4)
#define FIFTY(n) TEN(n) TEN(n + 5) TEN(n + 10) TEN(n + 15) TEN(n + 20)
static unsigned very_long(int x, unsigned r) {
  switch (x) {
    FIFTY(125) FIFTY(0) FIFTY(25) FIFTY(50) FIFTY(75)
    TWO(100) TWO(101) TWO(102) TWO(103) TWO(104)
    TWO(105) default: r++; TWO(106) TEN(110)
  }
  return r;
}

// More values are alive across the jump than there are registers.
static unsigned long interpret(const unsigned char *code, unsigned long seed) {
  unsigned long a = seed, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11,
                l = 12, m = 13, n = 14, t;
  for (;;) switch (*code++) {
    case 0: return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h + 9 * i + j * k + l * m + n;
    case 1: t = a, a = b, b = t; continue;
    case 2: c += d * e;
    case 3: f ^= g + h; break;
    case 4: i = very_long(j & 255, k); break;
    case 5:
      switch (a % 7) {
      case 0: l++;
      case 1: m += l; break;
      case 2: continue;
      case 3: n *= 3; break;
      case 4: d = n; break;
      case 5: e = m;
      }
    case 6: t = g, g = h, h = j, j = k, k = t + a++;
    }
}

int main(void) {
  for (int x = -7; x < 13; x++) {
    printf("%ld %ld %ld %ld %ld ", from_zero(x, 2), negative(x, 3), lowest(0x80000000u + x, 4),
           highest(x - 10, 5), across_the_sign(0x7FFFFFFCu + x, 6));
    printf("%ld %ld %ld %g %ld\n", wide(x, 7), wide(x + (1l << 32), 7),
           far(0xFFFFFFFF00000000 + x, 8), picks(x), returns(x) + returns(999995 + x));
  }
  unsigned sum = 0;
  for (int x = -2; x < 460; x++) sum = sum * 31 + very_long(x, x * 7);
  unsigned char code[200] = {0};
  for (int i = 0; i < 199; i++) code[i] = 1 + (i * i + i / 3) % 8;
  printf("%u %lu\n", sum, interpret(code, sum));
}
