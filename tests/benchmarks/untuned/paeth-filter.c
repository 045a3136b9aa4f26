// PNG's Paeth filter, as an encoder applies it.
// sizes: w=3000 h=600
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 1)
#include <stdlib.h>

static int paeth(int a, int b, int c) {
  int p = a + b - c, pa = abs(p - a), pb = abs(p - b), pc = abs(p - c);
  if (pa <= pb && pa <= pc) return a;
  if (pb <= pc) return b;
  return c;
}

void kernel(int w, int h, const unsigned char *image, unsigned char *out) {
  for (int y = 1; y < h; y++) {
    const unsigned char *row = image + y * w, *above = row - w;
    for (int x = 3; x < w; x++) out[y * w + x] = row[x] - paeth(row[x - 3], above[x], above[x - 3]);
  }
}
