// A term of a sum keeps all its bits, though its other user reads only the low ones.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned squares(const short *restrict a, short *restrict low) {
  unsigned sum = 1, i = 2;
  while (i < 24) {
    short sample = *a;
    sum += sample * sample;
    low[(unsigned)*a % 15] = *a * sample;
    i++, a++;
  }
  return sum;
}

long products(int n, const short *restrict a, const signed char *restrict b, char *restrict low) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    long product = a[i] * b[i];
    sum += product;
    low[i] = product;
  }
  return sum;
}

int main(void) {
  short a[80], low[15] = {0};
  signed char b[80];
  char bytes[80];
  for (int i = 0; i < 80; i++) a[i] = i * 7919, b[i] = i * 37;
  printf("%u\n", squares(a, low));
  for (int n = 1; n < 80; n += 6) printf("%ld\n", products(n, a, b, bytes));
  printf("%d %d\n", low[3], bytes[70]);
}
