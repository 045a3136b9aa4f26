// A pointer variable that may point into either of two arrays inherits nothing from one of them.
#include <stdio.h>

enum { N = 70 };
static unsigned global[N + 8];

void swapped(int rounds, unsigned *restrict a, unsigned *restrict b) {
  unsigned *from = a, *to = b;
  while (rounds--) {
    for (int i = 0; i < N; i++) to[i + 1] = from[i] * 3 + b[i];
    unsigned *other = to;
    to = from, from = other;
  }
}

// The assignment that widens `from` comes after its use.
void late(int rounds, unsigned *restrict a, unsigned *restrict b) {
  unsigned *from = b, *next = b, *last = b;
  while (rounds--) {
    for (int i = 0; i < N; i++) a[i + 2] = from[i] + 1;
    from = next, next = last, last = a;
  }
}

static void redirect(unsigned **pointer, unsigned *to) { *pointer = to; }
static unsigned *same(unsigned *pointer) { return pointer; }

unsigned indirect(int choice, unsigned *restrict a) {
  unsigned local[N + 8] = {1, 2, 3}, *p = a, *q = same(local), *r = choice ? global : a;
  redirect(&p, local);
  for (int i = 0; i < N; i++) local[i + 1] = p[i] * 5 + 1;
  for (int i = 0; i < N; i++) local[i + 3] += q[i];
  for (int i = 0; i < N; i++) global[i + 1] = r[i] + local[i];
  a = global;
  for (int i = 0; i < N; i++) a[i + 2] += global[i];
  return global[N];
}

int main(void) {
  unsigned a[N + 8], b[N + 8], hash = 0;
  for (int i = 0; i < N + 8; i++) a[i] = i * 7, b[i] = i * i;
  swapped(3, a, b);
  late(5, a, b);
  for (int i = 0; i < N + 8; i++) hash = hash * 31 + a[i] + b[i] * 3;
  printf("%u\n", hash);
  for (int choice = 0; choice < 2; choice++) printf("%u\n", indirect(choice, a));
}
