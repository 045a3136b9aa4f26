// Loops whose lanes depend on what is found at run time: runs, channel counts, matches and overlap.
#include <stdio.h>

enum { N = 700 };

void edit_row(int n, const int *above, int *row, const char *text, char letter) {
  for (int j = 1; j < n; j++) {
    int best = above[j - 1] + (text[j] != letter);
    if (above[j] + 1 < best) best = above[j] + 1;
    if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
    row[j] = best;
  }
}

int longest_run(int n, const char *text) {
  int run = 0, longest = 0;
  for (int i = 0; i < n; i++) {
    run = text[i] == 'a' ? 0 : run + 1;
    if (run > longest) longest = run;
  }
  return longest;
}

int last_match(int n, const int *a, int key) {
  int at = -1;
  for (int i = 0; i < n; i++)
    if (a[i] == key) at = i;
  return at;
}

void invert(int n, int channels, unsigned char *to, const unsigned char *from) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < channels; c++) to[i * channels + c] = 200 - from[i * channels + c] / 2;
}

void widen(int n, int has_alpha, unsigned char *to, const unsigned char *from) {
  for (int i = 0; i < n; i++) {
    *to++ = from[i];
    if (has_alpha) *to++ = 255;
  }
}

void look_up(int n, int *to, const int *table, const int *at) {
  for (int i = 0; i < n; i++) to[i] = (table[at[i]] * 7 + table[at[i] + 1] / 3 + i) % 1001;
}

void delay(int n, int distance, int *a) {
  for (int i = distance; i < n; i++) a[i] = (a[i - distance] + i) & 1023;
}

void medians(int n, int *to, const int *a) {
  for (int i = 0; i + 2 < n; i++) {
    int x = a[i], y = a[i + 1], z = a[i + 2];
    to[i] = x > y ? (y > z ? y : x > z ? z : x) : (x > z ? x : y > z ? z : y);
  }
}

int digits(int n, const char *text) {
  int i = 0;
  for (; i < n; i++)
    if (text[i] < 'a' || text[i] > 'f') break;
  return i;
}

static int a[N], b[N], at[N];
static char text[N];
static unsigned char from[5 * N], to[5 * N];

static unsigned digest(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + a[i] + 7u * b[i];
  for (int i = 0; i < 5 * N; i++) hash = hash * 31 + to[i];
  return hash;
}

int main(void) {
  unsigned seed = 1;
  for (int n = 0; n < N; n += n / 2 + 1) {
    for (int i = 0; i < 5 * N; i++) from[i] = (seed = seed * 1664525 + 1013904223) >> 24;
    for (int i = 0; i < N; i++) {
      a[i] = from[i] % 90, at[i] = (from[N + i] * 3 + i) % (N - 1);
      text[i] = from[2 * N + i] < 2 ? 'x' : from[2 * N + i] < 9 ? 'a' : 'b' + i % 5;
    }
    printf("%d %d %d %d", longest_run(n, text), last_match(n, a, 7), last_match(n, a, -1), digits(n, text));
    edit_row(n, a, b, text, 'c'), printf(" %x", digest());
    for (int channels = 0; channels < 6; channels++) {
      invert(n, channels, to, from), printf(" %x", digest());
      invert(n / 2, channels, to + 2, to);
    }
    for (int has_alpha = 0; has_alpha < 2; has_alpha++) widen(n, has_alpha, to, from), printf(" %x", digest());
    look_up(n, b, a, at), printf(" %x", digest());
    look_up(n / 2, a + N / 2, a, at), printf(" %x", digest());
    for (int distance = 1; distance < 80; distance += distance / 2 + 1) delay(n, distance, a);
    medians(n, b, a), printf(" %x\n", digest());
  }
  return 0;
}
