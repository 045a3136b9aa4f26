// Arrays of disjoint blocks share the stack: together these would not fit it.
#include <stdio.h>

#define N (3 << 20)
static void mark(char *p) { p[0] = 1, p[N - 1] = 2; }
void (*volatile use)(char *) = mark;

#define BLOCK { char a[N]; use(a); sum += a[0] + a[N - 1]; }
#define FIVE(x) x x x x x

static int in_turn(int n) {
  int sum = 0;
  FIVE(FIVE(BLOCK))
  if (n) BLOCK else BLOCK
  switch (n) {
  case 1: BLOCK
  case 2: BLOCK
  }
  return sum;
}

#define NEST { char a[N]; for (int i = 0; i < n; i++) a[i] = i; for (int i = 0; i < n; i++) out[i] += a[n - 1 - i]; }
static void in_loops(int n, int *restrict out) {
  for (int t = 0; t < 2; t++) {
    NEST NEST NEST NEST
  }
}

// What outlives a block keeps its own bytes.
static int nested(int depth) {
  int outer[4] = {depth, 1, 2, 3}, *volatile p = outer, sum = 0;
  { int a[4] = {5, 5, 5, 5}; p = a; sum += p[depth % 4]; }
  int later[4] = {7, 7, 7, 7};
  for (int i = 0; i < 2; i++) {
    { int b[9] = {0}; p = b; p[8] = i; sum += b[8]; }
    { long c[9] = {-1, -1, -1, -1}; p = (int *)c; sum += depth ? nested(depth - 1) % 10 : 0; sum += c[3]; }
  }
  p = later;
  return sum + outer[depth % 4] + p[depth % 4];
}

int main(void) {
  int out[100] = {0};
  void (*volatile loops)(int, int *) = in_loops;
  int (*volatile turn)(int) = in_turn;
  loops(100, out);
  printf("%d %d %d\n", turn(1), out[3], nested(3));
}
