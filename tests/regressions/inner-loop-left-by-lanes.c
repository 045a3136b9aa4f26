// The results of an inner loop that lanes leave at different times, in 64-bit lanes.
#include <stdint.h>
#include <stdio.h>

void subtract(unsigned n, const uint64_t *a, uint64_t *c) {
  for (uint64_t i = 2; i < n; i++) {
    uint64_t t = 1;
    for (int j = 0; j < 4 && t < -2; j++) t -= a[i - 2];
    c[i] = t;
  }
}

int main(void) {
  uint64_t a[70], c[70] = {0};
  for (int i = 0; i < 70; i++) a[i] = i * 7 % 5;
  void (*volatile call)(unsigned, const uint64_t *, uint64_t *) = subtract;
  call(70, a, c);
  for (int i = 0; i < 70; i++) printf("%ld ", (long)c[i]);
  puts("");
}
