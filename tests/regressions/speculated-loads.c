// Loads under conditions: some may run always, and others would fault.
#include <stdio.h>
#include <stdlib.h>

int table[256], small[4] = {1, 2, 3, 4}, bias = 5;

__attribute__((noinline)) static int safe(unsigned x, int *p, int *q) {
  int sum = *p;
  *q = 9;
  sum += x & 1 ? *p : bias;
  return sum + (x & 2 ? table[x >> 24] : small[x >> 2 & 3]);
}

__attribute__((noinline)) static int guarded(unsigned x, const int *p) {
  return (x < 4 ? small[x] : 0) + (p ? *p : 0) + (x == 1 ? small[x & 0xFFFFFFF] : 0);
}

__attribute__((noinline)) static int freed(int *p, int keeps) {
  int sum = p[100000];
  if (!keeps) free(p);
  return sum + (keeps ? p[100000] : 0);
}

int main(void) {
  for (int i = 0; i < 256; i++) table[i] = i * i;
  int a = 1, b = 2;
  for (unsigned x = 0; x < 12; x++)
    printf("%d %d\n", safe(x * 0x13579BDF, &a, x & 4 ? &a : &b), guarded(x * x * x << x, x & 1 ? &b : 0));
  int *large = calloc(200000, sizeof(int));
  large[100000] = 21;
  printf("%d\n", freed(large, 1));
  printf("%d\n", freed(large, 0));
}
