// Demodulates FM from a radio's 8-bit samples, by the angle between each sample and the one before.
// sizes: n=200000
// arguments: bytes(2 * n, 256), n, ints(2, -100, 100), 0.3f, floats(n)
#include <math.h>
#include <stddef.h>
#include <stdint.h>

struct sample { int re, im; };

static inline float angle(float y, float x) {
  float ax = fabsf(x), ay = fabsf(y);
  float ratio = ax > ay ? ay / ax : ax / ay, square = ratio * ratio;
  float a = ratio * (0.9954f + square * (-0.2887f + square * 0.0793f));
  if (ax <= ay) a = 1.5707963f - a;
  if (x < 0) a = 3.1415927f - a;
  return y < 0 ? -a : a;
}

void kernel(const uint8_t *raw, size_t n, struct sample *last, float gain, float *audio) {
  struct sample before = *last;
  for (size_t i = 0; i < n; i++) {
    struct sample now = {raw[2 * i] - 127, raw[2 * i + 1] - 127};
    int re = now.re * before.re + now.im * before.im, im = now.im * before.re - now.re * before.im;
    audio[i] = re || im ? gain * angle(im, re) : 0;
    before = now;
  }
  *last = before;
}
