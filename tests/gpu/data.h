// Arrays of small whole numbers, so that sums of `float` are exact in any order.
#include <stdio.h>

static unsigned state = 1;

static int draw(void) {
  state = state * 1103515245u + 12345u;
  return (int)(state >> 16) % 15 - 7;
}

static void mix(unsigned *sum, const void *data, long bytes) {
  const unsigned char *at = data;
  while (bytes--) *sum = *sum * 31 + *at++;
}

#define FILL(type, array) \
  for (type *at = (type *)(array); at != (type *)(&(array) + 1); at++) *at = state & 1 ? draw() : -draw()

#define SHOW(array) \
  do { \
    unsigned sum = 0; \
    mix(&sum, &(array), sizeof(array)); \
    printf(#array " %u\n", sum); \
  } while (0)
