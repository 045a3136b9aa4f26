// What a download must leave alone, and what an upload must not read.
#include "data.h"

// expect: kernels 1
void interleaved(int n, int *restrict even, int *restrict odd) {
  for (int i = 0; i < n; i++) even[2 * i] += 1, odd[2 * i] *= 3;
}

struct particle { float x, v; int age; };

// expect: strided p_x
void advance(int n, struct particle *p) {
  for (int i = 0; i < n; i++) p[i].x += p[i].v, p[i].age++;
}

// expect: kernels 1
void positives(int n, const int *from, int *to) {
  for (int i = 0; i < n; i++)
    if (from[i] > 0) to[i] = from[i];
}

int table[16];

// expect: irregular table
void look_up(int n, const int *keys, int *values) {
  for (int i = 0; i < n; i++) values[i] = table[keys[i] + 7];
}

// expect: kernels 1
void brighten(int n, unsigned char *pixels, const signed char *gain, short *sums) {
  for (int i = 1; i < n; i++) {
    sums[i] = pixels[i] * gain[i - 1] * 100;
    pixels[i] += gain[i];
  }
}

// expect: kernels 1
void many(int n, int *restrict a, int *restrict b, int *restrict c, const int *d, const int *e,
          const int *f, const int *g, const int *h, const int *k, const int *l) {
  for (int i = 1; i < n; i++) a[i] = b[i] = c[i - 1] = d[i] + e[i - 1] * f[i] - g[i] * h[i] + k[i] * l[i];
}

// expect: kernels 1
void across_rows(int h, int w, const int *in, int *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = in[y * w + x - 1] - in[y * w + x + 1];
}

// refuse: nothing tells how much of it to transfer
void gather(int n, const int *keys, const int *from, int *restrict to) {
  for (int i = 0; i < n; i++) to[i] = from[keys[i] + 7];
}

// refuse: nothing tells how much of it to transfer
void choose(int n, const int *mask, const int *from, int *to) {
  for (int i = 0; i < n; i++) to[i] = mask[i] > 0 ? from[i] : 0;
}

int u[300], v[300], W[10][30];
struct particle p[100];
unsigned char pixels[301];
signed char gain[301];
short sums[301];

int main(void) {
  FILL(int, u); FILL(int, v); FILL(int, W); FILL(int, table); FILL(unsigned char, pixels); FILL(signed char, gain);
  FILL(float, p);
  look_up(300, u, v); SHOW(v);
  gather(300, u, table, v); choose(300, u, W[0], v); SHOW(v);
  interleaved(150, u, u + 1); SHOW(u);
  advance(100, p); SHOW(p);
  int first[4] = {1, -1, 2, -1}, short_of_one[3] = {0};
  positives(4, first, short_of_one); SHOW(short_of_one);
  positives(300, u, v); SHOW(v);
  positives(299, u, u + 1); SHOW(u);
  brighten(300, pixels + 1, gain, sums); SHOW(pixels); SHOW(sums);
  many(30, W[0], W[1], W[2], W[3], W[4], W[5], W[6], W[7], W[8], W[9]); SHOW(W);
  across_rows(7, 40, u + 1, v); SHOW(v);
}
