// Control flow and arithmetic that CUDA or WGSL write in another way than C, under names that they
// keep for themselves.
#include <math.h>

#include "data.h"

// expect: kernels 1
void jumps(int n, const int *in, int *out) {
  for (int i = 0; i < n; i++) {
    int loop = in[i] + 9, class = 0;
    while (loop > 1) {
      class++;
      switch (loop % 5) {
        case 0: loop /= 5; continue;
        case 1: class += 2;
        default: class += 3; break;
        case 3:
          do {
            if (class > 20) goto done;
          } while (++class % 4);
      }
      if (class == 11) break;
      loop--;
    }
    class = -class;
  done:
    out[i] = class;
  }
}

// expect: kernels 1
void bits(long n, const unsigned *min, unsigned *threadIdx) {
  for (long i = 0; i < n; i++) {
    unsigned x = min[i] | 64;
    _Bool let = x & 2;
    threadIdx[i] = __builtin_popcount(x) + __builtin_clz(x) * __builtin_ctz(x) + __builtin_bswap32(x) + -x +
                   (x >> (i & 7) << 3 ^ ~x) + (signed char)(x * 37) + (unsigned short)x + let + !x +
                   (int)(i * i) + (int)(i - 40) / 3 + (int)(i - 40) % 7;
  }
}

// expect: kernels 1
void rounding(int n, const float *f32, float *new) {
  for (int i = 0; i < n; i++) {
    float x = f32[i] / 2;
    new[i] = roundf(x) + floorf(x) * ceilf(x) + fabsf(x) + copysignf(3, x + 0.25f) + fmaxf(x, 1) + (int)x +
             (i > 0 && (f32[i - 1] > 0 ? f32[i] : -1) < 2) + (x < -INFINITY) + 1000;
  }
}

int a[270], y1_[270];
unsigned this[270], template[270];
float x[270], norm[270];

int main(void) {
  FILL(int, a); FILL(unsigned, this); FILL(float, x);
  jumps(270, a, y1_); SHOW(y1_);
  bits(270, this, template); SHOW(template);
  rounding(270, x, norm); SHOW(norm);
}
