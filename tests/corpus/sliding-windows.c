// Loops over a window that name its elements by their own subscripts.
#include <stdio.h>

static double samples[200], weights[40], results[260];
static unsigned char picture[40 * 24], maxima[40 * 24];

static void deviation(int n, int width, const double *in, double *out) {
  for (int i = width - 1; i < n; i++) {
    double sum = 0, squares = 0;
    for (int j = i - width + 1; j <= i; j++) sum += in[j]; // expect: scop depth=2
    for (int j = i; j > i - width; j--) squares += (in[j] - sum) * (in[j] - sum) * (i - j);
    out[i] = squares;
  }
}

static void convolve(int n, int taps, const double *in, double *out) {
  for (int i = 0; i < n + taps - 1; i++) {
    int first = i >= taps - 1 ? i - taps + 1 : 0, last = i < n - 1 ? i : n - 1;
    out[i] = 0;
    for (int j = first; j <= last; j++) out[i] += in[j] * weights[i - j];
  }
}

static void last_peak(int n, int width, const double *in, double *out) {
  for (int i = 0; 2 * i + width <= n; i++) {
    int place = -1;
    for (int j = 2 * i; j < 2 * i + width; j++)
      for (int k = j; k < j + 2; k++)
        if (in[k < n ? k : n - 1] > in[(int)in[j] & 63]) place = j + k;
    out[i] = place;
  }
}

static void dilate(int w, int h, int r, const unsigned char *in, unsigned char *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      unsigned char most = 0;
      for (int v = y - r; v <= y + r; v++)
        for (int u = x - r; u <= x + r; u++)
          if (v >= 0 && v < h && u >= 0 && u < w && in[v * w + u] > most) most = in[v * w + u];
      out[y * w + x] = most;
    }
}

int main(void) {
  void (*volatile filters[])(int, int, const double *, double *) = {deviation, convolve, last_peak};
  void (*volatile dilation)(int, int, int, const unsigned char *, unsigned char *) = dilate;
  for (int i = 0; i < 200; i++) samples[i] = i * 37 % 101;
  for (int i = 0; i < 40; i++) weights[i] = i % 7 - 2;
  for (int i = 0; i < 40 * 24; i++) picture[i] = i * i * 13 >> 3;
  for (int n = 3; n < 200; n += 47)
    for (int width = 1; width < 20; width += 8) {
      unsigned sum = 0;
      for (int filter = 0; filter < 3; filter++) {
        filters[filter](n, width, samples, results);
        for (int i = 0; i < 260; i++) sum = sum * 31 + (long)results[i];
      }
      dilation(n / 5, 9, width / 8, picture, maxima);
      for (int i = 0; i < 40 * 9; i++) sum = sum * 31 + maxima[i];
      printf("%u\n", sum);
    }
  return 0;
}
