// may_alias, inline, thread-local storage, and the pragmas that stack macros.
#include <stdio.h>

typedef unsigned __attribute__((may_alias)) word;
typedef unsigned long __attribute__((may_alias, aligned(1))) unaligned;
struct __attribute__((may_alias)) halves { short low, high; };

static float flip(float *f, word *w) {
  *f = 1.0f;
  *w ^= 0x80000000u;
  return *f;
}
static int split(int *whole, struct halves *h) {
  *whole = 0x10002;
  h->high = 7;
  return *whole;
}
static float drain(int n, float *f, word *w) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    w[i] = 0x40000000u;
    sum += f[1];
  }
  return sum;
}
float (*volatile call_flip)(float *, word *) = flip;
int (*volatile call_split)(int *, struct halves *) = split;
float (*volatile call_drain)(int, float *, word *) = drain;

inline int square(int x) { return x * x; }
extern int square(int);
int cube(int);
inline int cube(int x) { return x * square(x); }
inline __attribute__((gnu_inline)) int twice(int x) { return 2 * x; }
extern inline __attribute__((gnu_inline, always_inline)) int next(int x) { return x + 1; }

_Thread_local int count = 5;
static __thread double table[40];
static int ticket(void) {
  static _Thread_local int last = 100;
  extern __thread int count;
  return last++ + count++;
}

#define N 1
#pragma push_macro("N")
#pragma push_macro("M")
#undef N
#define N 2
#define M 3
int inside = N + M;
#pragma pop_macro("N")
#pragma pop_macro("M")
#ifdef M
#error M is still defined
#endif

int main(void) {
  float x, row[4] = {1, 1, 1, 1};
  int whole;
  void *p = &x, *q = &whole, *r = row;
  printf("%g %x %g\n", call_flip(&x, p), call_split(&whole, q), call_drain(4, row, r));
  char bytes[40] = "abcdefghijklmnopqrstuvwxyz";
  void *odd = bytes + 1;
  for (int i = 0; i < 3; i++)
    ((unaligned *)odd)[i] ^= 0x2020202020202020;
  puts(bytes);

  int (*const functions[])(int) = {square, cube, twice};
  for (int i = 0; i < 3; i++)
    printf("%d\n", functions[i](next(2)));

  for (int i = 0; i < 40; i++)
    table[i] = i * count;
  int first = ticket();
  printf("%d %d %g\n", first, ticket(), table[39]);
  printf("%d %d\n", N, inside);
#if __has_attribute(may_alias) && !__has_attribute(invented)
  puts("known");
#endif
}
