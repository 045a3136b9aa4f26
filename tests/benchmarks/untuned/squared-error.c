// The squared error of each row of two images, for a PSNR.
// sizes: w=1920 h=2160
// arguments: w, h, bytes(w * h, 256), bytes(w * h, 256), zeros(h)
#include <stddef.h>

void kernel(int w, int h, const unsigned char *a, const unsigned char *b, int *errors) {
  for (size_t y = 0; y < (size_t)h; y++) {
    unsigned sum = 0;
    for (size_t x = 0; x < (size_t)w; x++) {
      int d = a[y * w + x] - b[y * w + x];
      sum += d * d;
    }
    errors[y] = sum;
  }
}
