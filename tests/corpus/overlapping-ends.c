// Loops of every length, whose last vector may overlap the one before it, and some whose may not.
#include <stdio.h>

static unsigned char bytes[400];

static void smooth(int n, const unsigned char *in, unsigned char *out) {
  for (int i = 0; i < n; i++) out[i] = (in[i] + in[i + 1] + 3) >> 1;
}

static void halve(int n, const unsigned char *in, unsigned char *out) {
  for (int i = 5; i < n; i++) out[i >> 1] = in[i];
}

int main(void) {
  void (*volatile kernels[])(int, const unsigned char *, unsigned char *) = {smooth, halve};
  static const int gaps[] = {150, 0, -3, -40, 40};
  for (int n = 1; n < 140; n += 6) {
    unsigned sum = 0;
    for (int way = 0; way < 6; way++) {
      for (int i = 0; i < 400; i++) bytes[i] = i * 37 + n;
      kernels[way / 5](n, bytes + 50, bytes + 50 + gaps[way % 5]);
      for (int i = 0; i < 400; i++) sum = sum * 31 + bytes[i];
    }
    printf("%u\n", sum);
  }
  return 0;
}
