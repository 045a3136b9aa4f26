// Built twice, with SIDE and OTHER exchanged, so that each compiler calls the other's functions.
#include <stdio.h>
#include <string.h>

#define JOIN(a, b) a##_##b
#define NAME(side, name) JOIN(side, name)
#define MINE(name) NAME(SIDE, name)
#define THEIRS(name) NAME(OTHER, name)

typedef struct { char c[3]; } Tiny;
typedef struct { float x, y, z; } Floats;
typedef struct { double d; int i; } Mixed;
typedef struct { short s; float f; double d; } Packed;
typedef struct { long a, b; } Longs;
typedef union { float f[2]; int i; } Either;
typedef struct { char c[27]; } Odd;
typedef struct { double d[40]; } Large;

#define BOTH(result, name, parameters) result THEIRS(name) parameters; result MINE(name) parameters

// Records before and after the registers have run out.
#define ECHO(T, field) \
  BOTH(T, echo##T, (T first, long a, long b, long c, long d, T second, double e, T third)) { \
    first.field += 2 * second.field + 3 * third.field + a + b + c + d + e; \
    second.field = third.field = 0; \
    return first; \
  } \
  static void call##T(void) { \
    T value; \
    memset(&value, 1, sizeof value); \
    value.field = 5; \
    T result = THEIRS(echo##T)(value, 1, 2, 3, 4, value, 6, value); \
    printf(#T " %g %g %d\n", (double)result.field, (double)value.field, *(char *)&result); \
  }
ECHO(Tiny, c[2]) ECHO(Floats, z) ECHO(Mixed, i) ECHO(Packed, d)
ECHO(Longs, b) ECHO(Either, f[1]) ECHO(Odd, c[26]) ECHO(Large, d[39])

BOTH(short, many, (char a, float b, unsigned short c, double d, int e, double f, long g, double h,
                   _Bool i, double j, int *k, double l, signed char m, double n, float o, float p,
                   unsigned char q, double r)) {
  printf("%d %g %d %g %d %g %ld %g %d %g %d %g %d %g %g %g %d %g\n",
         a, b, c, d, e, f, g, h, i, j, *k, l, m, n, o, p, q, r);
  return c;
}

long misalignment(void);

BOTH(long, frames, (int n, long a, long b, long c, long d, long e, long on_stack)) {
  volatile char large[300000];
  long total = misalignment();
  large[0] = large[sizeof large - 1] = on_stack;
  for (int round = 1; round < 2000; round++) {
    char sized[n * 5000 + round % 7];
    memset(sized, round, sizeof sized);
    if (round % 2) continue;
    if (n > 0 && round == 2) total += THEIRS(frames)(n - 1, b, c, d, e, a, sized[3]);
    total += sized[sizeof sized - 1] + misalignment();
  }
  return total + a + 2 * b + 3 * c + 4 * d + 5 * e + large[0] + large[sizeof large - 1];
}

// Names that Intel syntax keeps for itself.
extern int si, offset[2];
int mod(int);
int *MINE(pointer) = &offset[1];

void MINE(all)(void) {
  int eleven = 11;
  long (*frames)(int, long, long, long, long, long, long) = THEIRS(frames);
  callTiny(), callFloats(), callMixed(), callPacked(), callLongs(), callEither(), callOdd(), callLarge();
  printf("%d\n", THEIRS(many)(-1, 2, 65000, 4, 5, 6, 7, 8, 1, 10, &eleven, 12, -13, 14, 15, 16, 200, 18));
  printf("%ld %d\n", frames(3, 1, 2, 3, 4, 5, 6), mod(si) + *MINE(pointer));
}
