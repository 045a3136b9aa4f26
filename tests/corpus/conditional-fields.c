// Fields that are read or stored under a condition, small triangular nests, and a checkerboard.
#include <stdio.h>

typedef struct { float heat; int is_free; short age, kind; } cell;
typedef struct { double value, weight; } sample;
static cell cells[150];
static sample samples[150];
static unsigned char pixels[900];
static int numbers[700], grid[24 * 24];

static void cool(int n, cell *restrict c, const int *restrict when) {
  for (int i = 0; i < n; i++)
    if (when[i] & 1) {
      c[i].heat *= 0.5f;
      c[i].age += c[i].kind;
    }
}

static void weigh(int n, sample *s) {
  for (int i = 0; i < n; i++)
    if (s[i].weight > 3) s[i].value += s[i].weight;
}

static void key(int n, unsigned char *p) {
  for (int i = 0; i < n; i++)
    if (p[5 * i] > 90) p[5 * i + 3] = p[5 * i + 1] + 7;
}

static void eliminate(int n, const int *restrict from, int *restrict to) {
  for (int p = 0; p < n; p++) {
    unsigned a[3][3];
    for (int i = 0; i < 9; i++) a[i / 3][i % 3] = from[p + i];
    for (int k = 0; k < 3; k++)
      for (int i = k + 1; i < 3; i++)
        for (int j = k; j < 3; j++) a[i][j] -= a[k][j] * (a[i][2] + k);
    to[p] = a[2][2] ^ a[1][1];
  }
}

static int relax(int n, int *u) {
  int most = 0;
  for (int color = 0; color < 2; color++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        if ((i + j) % 2 == color) {
          u[i * n + j] = (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j]) / 3;
          if (u[i * n + j] > most) most = u[i * n + j];
        }
  return most;
}

int main(void) {
  void (*volatile cooling)(int, cell *, const int *) = cool;
  void (*volatile weighing)(int, sample *) = weigh;
  void (*volatile keying)(int, unsigned char *) = key;
  void (*volatile elimination)(int, const int *, int *) = eliminate;
  int (*volatile relaxation)(int, int *) = relax;
  for (int n = 2; n <= 150; n += 37) {
    for (int i = 0; i < 150; i++) {
      cells[i].heat = cells[i].is_free = samples[i].value = i;
      cells[i].age = i % 9, cells[i].kind = 3, samples[i].weight = i * i % 7;
    }
    for (int i = 0; i < 900; i++) pixels[i] = i * i * 7 >> 1;
    for (int i = 0; i < 700; i++) numbers[i] = i * i % 23;
    for (int i = 0; i < 24 * 24; i++) grid[i] = i * 13 % 211;
    cooling(n, cells, numbers);
    weighing(n, samples);
    keying(n, pixels);
    elimination(n, numbers, numbers + 300);
    unsigned sum = relaxation(n / 7 + 2, grid);
    for (int i = 0; i < 150; i++)
      sum = sum * 31 + (int)(cells[i].heat * 2 + samples[i].value) + cells[i].is_free + cells[i].age;
    for (int i = 0; i < 900; i++) sum = sum * 31 + pixels[i] + numbers[i % 700] + grid[i % 576];
    printf("%u\n", sum);
  }
  return 0;
}
