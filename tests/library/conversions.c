// Each conversion between arithmetic types, and each operator on each pair, at the edges of ranges.
#include <limits.h>
#include <stdio.h>

#define COUNT(array) (int)(sizeof array / sizeof array[0])

static const unsigned long patterns[] = {
    0, 1, 2, 127, 128, 255, 256, 32767, 32768, 65535, 16777217, INT_MAX, 1UL << 31, UINT_MAX,
    1UL << 32, (1UL << 53) + 1, (1UL << 60) + (1UL << 36) + 1, LONG_MAX, 1UL << 63,
    (1UL << 63) + (1UL << 39) + 1, (1UL << 63) + 1025, -129, -2, -1};
static const double reals[] = {0, -0.0, 0.1, -0.99, 1.5, 127.9, -128.9, 255.9, 32767.5, -32768.5,
                               65535.5, 16777217, 2147483520, -2147483648.0, 4294967040.0, 1e15,
                               -9223372036854775808.0, 9223372036854775808.0, 1.8e19, 1e-50, 1e39};

#define EACH_INTEGER(X, ...) \
  X(_Bool, __VA_ARGS__) X(signed char, __VA_ARGS__) X(unsigned char, __VA_ARGS__) \
  X(short, __VA_ARGS__) X(unsigned short, __VA_ARGS__) X(int, __VA_ARGS__) \
  X(unsigned, __VA_ARGS__) X(long, __VA_ARGS__) X(unsigned long, __VA_ARGS__)
#define SHOW_AS(type, value) printf("%lx ", (unsigned long)(type)value);
#define FROM_INTEGER(type) \
  for (int i = 0; i < COUNT(patterns); i++) { \
    type value = (type)patterns[i]; \
    EACH_INTEGER(SHOW_AS, value) \
    printf("%a %a\n", (float)value, (double)value); \
  }

#define SHOW_WITHIN(type, low, high) \
  if (value > low - 1.0 && value < high + 1.0) SHOW_AS(type, value)
#define FROM_REAL(type) \
  for (int i = 0; i < COUNT(reals); i++) { \
    type value = (type)reals[i]; \
    SHOW_AS(_Bool, value) \
    SHOW_WITHIN(signed char, SCHAR_MIN, SCHAR_MAX) SHOW_WITHIN(unsigned char, 0, UCHAR_MAX) \
    SHOW_WITHIN(short, SHRT_MIN, SHRT_MAX) SHOW_WITHIN(unsigned short, 0, USHRT_MAX) \
    SHOW_WITHIN(int, INT_MIN, INT_MAX) SHOW_WITHIN(unsigned, 0, UINT_MAX) \
    SHOW_WITHIN(long, LONG_MIN, LONG_MAX) SHOW_WITHIN(unsigned long, 0, ULONG_MAX) \
    printf("%a %a %a\n", (float)value, (double)value, -value); \
  }

// One side is small, so that no signed operation overflows.
#define MIX(right, left) \
  for (int i = 0; i < COUNT(patterns); i++) { \
    left a = (left)patterns[i]; \
    right b = (right)(i % 2 ? -3 : 5); \
    printf("%d%d%d%d %lx %lx %lx %lx %lx %lx %lx %lx\n", a < b, a <= b, a == b, a > b, \
           (long)(a / b), (long)(a % b), (long)(a & b), (long)(a ^ ~b), (long)(a >> (b & 7)), \
           (long)(a / 4 + b % 9), (long)(a % 100 * (b % 9)), (long)(i & 2 ? a : b)); \
    a /= b, a |= 64; \
    printf("%lx\n", (long)a); \
  }

static void from_integers(void) {
  FROM_INTEGER(_Bool) FROM_INTEGER(char) FROM_INTEGER(unsigned char) FROM_INTEGER(short)
  FROM_INTEGER(unsigned short) FROM_INTEGER(int) FROM_INTEGER(unsigned) FROM_INTEGER(long)
  FROM_INTEGER(unsigned long)
}
static void mix_narrow(void) { EACH_INTEGER(MIX, signed char) EACH_INTEGER(MIX, unsigned short) }
static void mix_int(void) { EACH_INTEGER(MIX, int) EACH_INTEGER(MIX, unsigned) }
static void mix_long(void) { EACH_INTEGER(MIX, long) EACH_INTEGER(MIX, unsigned long) }

int main(void) {
  from_integers();
  FROM_REAL(float) FROM_REAL(double)
  mix_narrow(), mix_int(), mix_long();
  double nan = reals[0] / reals[0];
  printf("%d %d %d %d %d\n", nan < 1, !(nan >= 1), nan == nan, nan != nan, (_Bool)nan);
  return 0;
}
