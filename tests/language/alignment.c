// _Alignas, aligned and packed, on variables, typedefs and members.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static void *volatile seen;
static int off(void *p, uintptr_t alignment) {
  seen = p;
  return (uintptr_t)seen % alignment;
}

char before = 1;
_Alignas(32) float v[3] = {1, 2, 3};
char between = 1;
extern char declared __attribute__((aligned(256)));
char declared = 2;
static char first, __attribute__((aligned(4096))) page[5], last;
const _Alignas(double) char like_double = 3;
_Alignas(0) _Alignas(128) _Alignas(16) short strictest;
_Thread_local char own_before = 1;
_Thread_local _Alignas(64) char own = 1;

typedef double __attribute__((aligned(32))) wide;
typedef long narrow __attribute__((aligned(2)));
typedef float row[3] __attribute__((aligned(16)));
wide typed;

struct by_type { char c; wide x; };
struct by_member { char c; _Alignas(16) char d; int e __attribute__((aligned(64))), f; };
struct __attribute__((aligned(128))) whole { char c; };
struct lowered { char c; narrow n; char d; };
struct rows { char c; const row r; char d; };
struct pointer { char c; char *__attribute__((aligned(32))) p; };
struct anonymous { char c; _Alignas(16) struct { char d; }; };
struct __attribute__((packed)) tight { char c; int i; double d; short s __attribute__((aligned(2))); };
union either { char c; _Alignas(32) char d; };
struct whole wholes[3];

#define SHOW(type, member) \
  printf(#type ": %zu %zu %zu\n", sizeof(type), _Alignof(type), offsetof(type, member))

static int locals(int n) {
  char a = 0;
  _Alignas(64) char b = 0;
  _Alignas(1024) char c[3];
  wide d;
  struct whole e;
  char variable[n] __attribute__((aligned(512)));
  static _Alignas(256) char kept;
  int wrong = off(&a, 1) + off(&b, 64) + off(c, 1024) + off(&d, 32) + off(&e, 128);
  variable[n - 1] = 1;
  wrong += off(variable, 512) + off(&kept, 256) + off(&(struct whole){1}, 128);
  return wrong + (n > 1 ? locals(n - 7) : 0);
}

static int inlined(void) {
  _Alignas(256) char c = 1;
  return (uintptr_t)&c % 256;
}

static struct whole pass(int n, struct whole w) {
  w.c += n + off(&w, 128);
  return w;
}

static void update(int n, struct tight *restrict t, struct lowered *restrict l, double *restrict sums) {
  for (int i = 0; i < n; i++) {
    t[i].i = 3 * i;
    t[i].d = t[i].i * 0.5;
    l[i].n = t[i].i + 1;
  }
  for (int i = 0; i < n; i++)
    sums[i] = t[i].d + t[i].i + l[i].n;
}

int main(void) {
  printf("%d %d %d %d\n", off(v, 32), off(&declared, 256), off(page, 4096), off((void *)&like_double, 8));
  printf("%d %d %d %d\n", off(&strictest, 128), off(&own, 64), off(&typed, 32), off(&wholes[1], 128));
  printf("%zu %zu %zu %zu\n", _Alignof(wide), _Alignof(narrow), _Alignof(row), sizeof(row));
  printf("%zu %zu %zu\n", __alignof__(v), __alignof__(last), __alignof__(((struct by_member *)0)->e));
  SHOW(struct by_type, x);
  SHOW(struct by_member, f);
  SHOW(struct whole, c);
  SHOW(struct lowered, d);
  SHOW(struct rows, d);
  SHOW(struct pointer, p);
  SHOW(struct anonymous, d);
  SHOW(struct tight, s);
  SHOW(union either, d);
  int wrong = locals(50);
  for (int i = 0; i < 100; i++)
    wrong += inlined();
  printf("%d %d\n", wrong, pass(2, (struct whole){5}).c);

  struct tight t[37];
  struct lowered l[37];
  double sums[37];
  update(37, t, l, sums);
  printf("%g %g %g\n", sums[1], sums[18], sums[36]);
}
