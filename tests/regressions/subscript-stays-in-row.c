// A period as long as a row, and a walk over all rows, must not become subscripts outside a row.
#include <stdio.h>

static const unsigned char threshold[4][4] = {{0, 4, 1, 5}, {6, 2, 7, 3}, {1, 5, 0, 4}, {7, 3, 6, 2}};
double table[8][8];
unsigned char dithered[6 * 50];
double twice[64];

void dither(int width, int height, unsigned char *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      out[y * width + x] = x + threshold[y & 3][x & 3];
}

void walk(double *restrict out) {
  const double *all = (const double *)&table;
  for (int i = 0; i < 64; i++)
    out[i] = 2 * all[i] + table[i % 8][7];
}

int main(void) {
  for (int i = 0; i < 64; i++) table[i / 8][i % 8] = i;
  dither(50, 6, dithered);
  walk(twice);
  unsigned sum = 0;
  for (int i = 0; i < 300; i++) sum = sum * 31 + dithered[i] + (unsigned)twice[i % 64];
  printf("%u\n", sum);
}
