// Subscripts that loops carry in 64 bits, tests before the step, and tests for intervals.
#include <limits.h>
#include <stdio.h>

#define APART __attribute__((noinline)) static

APART int merge(const int *a, int n, const int *b, int m, int *c) {
  int i = 0, j = 0, k = 0;
  while (i < n && j < m)
    if (a[i] <= b[j]) c[k++] = a[i++];
    else c[k++] = b[j++];
  return i * 100 + j;
}

// The subscript is negative, comes from memory at times, and wraps when it is unsigned.
APART long walk(const int *middle, int at, int rounds) {
  long sum = 0;
  while (rounds-- > 0) {
    sum = sum * 3 + middle[at];
    if (sum & 1) at = middle[at] % 7 - 6;
    else if (at < 5) at += 2;
    else at = (unsigned)at + UINT_MAX - 9;
  }
  return sum + at + rounds;
}

APART unsigned down(const int *p, unsigned n) {
  unsigned sum = 0;
  while (n--) sum = sum * 5 + *p++;
  return sum + n;
}

APART long up(const int *p, long i, long end) {
  long sum = 0;
  while (i++ < end) sum += p[i] * i;
  return sum * i;
}

APART int kinds(int c, long wide) {
  int sum = 0;
  if (c >= 'a' && c <= 'z') sum += printf("l");
  if (c < -3 || c > 3) sum += 2 * printf("o");
  if (c > 5 && c < 6) sum += 4 * printf("never");
  if (c > INT_MIN && c < INT_MAX) sum += 8 * printf("i");
  if (wide > -2 && wide <= 100) sum += 16 * printf("w");
  return sum + c / 2;
}

int main(void) {
  int a[20], b[20], c[40] = {0};
  for (int i = 0; i < 20; i++) a[i] = i * i / 3, b[i] = 5 * i + 1;
  printf("%d\n", merge(a, 20, b, 17, c));
  for (int n = 0; n < 12; n++)
    printf("%ld %u %ld\n", walk(c + 16, -n, 2 * n), down(c, 3 * n), up(c + 4, -3, n - 4));
  int edges[] = {INT_MIN, -4, -3, -1, 3, 4, 5, 6, 96, 97, 122, 123, INT_MAX};
  for (int i = 0; i < 13; i++) printf(" %d\n", kinds(edges[i], edges[i] + (i % 2 * 1l << 32)));
}
