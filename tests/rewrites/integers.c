#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

//= reference
long total(int n, int m, const int a[n][m]) {
  long s = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) s += a[i][j];
  return s;
}

//= equivalent: integer sums may be reordered under strict rules
long total(int n, int m, const int a[n][m]) {
  long s = 0;
  for (int j = 0; j < m; j++) {
    long column = 0;
    for (int i = 0; i < n; i++) column += a[i][j];
    s += column;
  }
  return s;
}

//= different: a narrower partial sum
long total(int n, int m, const int a[n][m]) {
  long s = 0;
  for (int i = 0; i < n; i++) {
    unsigned row = 0;
    for (int j = 0; j < m; j++) row += a[i][j];
    s += (int)row;
  }
  return s;
}

//= reference
int largest(int n, const int *a) {
  int best = a[0];
  for (int i = 1; i < n; i++)
    if (a[i] > best) best = a[i];
  return best;
}

//= equivalent: two running maxima that both start at the first element
int largest(int n, const int *a) {
  int even = a[0], odd = a[0], i;
  for (i = 0; i + 1 < n; i += 2) {
    even = max(even, a[i]);
    odd = a[i + 1] >= odd ? a[i + 1] : odd;
  }
  if (i < n) even = max(a[i], even);
  return max(even, odd);
}

//= different: a maximum that starts at zero
int largest(int n, const int *a) {
  int best = 0;
  for (int i = 0; i < n; i++) best = max(best, a[i]);
  return best;
}

//= reference
void clamp(int n, const float *in, float *out, float low, float high) {
  for (int i = 0; i < n; i++) {
    if (in[i] < low) out[i] = low;
    else if (in[i] > high) out[i] = high;
    else out[i] = in[i];
  }
}

//= equivalent: branches as selections, in a helper with early returns
static float limit(float v, float low, float high) {
  if (low > v) return low;
  return high < v ? high : v;
}
void clamp(int n, const float *in, float *out, float low, float high) {
  for (int i = 0; i < n; i++) out[i] = limit(in[i], low, high);
}

//= equivalent: branches with continue
void clamp(int n, const float *in, float *out, float low, float high) {
  for (int i = n - 1; i >= 0; i--) {
    float v = in[i];
    if (v < low) { out[i] = low; continue; }
    if (v > high) v = high;
    out[i] = v;
  }
}

//= different: a negated comparison, which a NaN or a zero shows
void clamp(int n, const float *in, float *out, float low, float high) {
  for (int i = 0; i < n; i++) out[i] = in[i] >= low ? (in[i] > high ? high : in[i]) : low;
}

//= reference
void blend(int n, const uint8_t *a, const uint8_t *b, uint8_t *out, int mode) {
  for (int i = 0; i < n; i++)
    if (mode == 0) out[i] = (a[i] + b[i]) / 2;
    else out[i] = min(a[i] + b[i], 255);
}

//= equivalent: unswitched
void blend(int n, const uint8_t *a, const uint8_t *b, uint8_t *out, int mode) {
  if (mode)
    for (int i = 0; i < n; i++) { int s = b[i] + a[i]; out[i] = s > 255 ? 255 : s; }
  else
    for (int i = 0; i < n; i++) out[i] = (a[i] + b[i]) / 2;
}

//= different: a sum that wraps in a byte
void blend(int n, const uint8_t *a, const uint8_t *b, uint8_t *out, int mode) {
  for (int i = 0; i < n; i++) {
    uint8_t s = a[i] + b[i];
    out[i] = mode == 0 ? s / 2 : min(a[i] + b[i], 255);
  }
}

//= different: negative modes | mode = -1
void blend(int n, const uint8_t *a, const uint8_t *b, uint8_t *out, int mode) {
  for (int i = 0; i < n; i++) out[i] = mode <= 0 ? (a[i] + b[i]) / 2 : min(a[i] + b[i], 255);
}

//= reference
int half(int x) { return x / 2; }

//= different: a shift rounds down | x = -1
int half(int x) { return x >> 1; }

//= equivalent: a shift with a correction | for all arguments
int half(int x) { return (x + (x < 0)) >> 1; }

//= reference
int above(unsigned a, unsigned b) { return a * b > 5; }

//= not equivalent: a product that no longer wraps around
int above(unsigned a, unsigned b) { return (unsigned long)a * b > 5; }

//= reference
int count(int n) {
  int steps = 0;
  for (int i = 0; i < n; i++) steps++;
  return steps;
}

//= different: right but for negative sizes | n = -
int count(int n) { return n; }

//= reference
void paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
}

//= equivalent: a conditional store as a minimum, strip-mined
void paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int jj = 0; jj < n; jj += 8)
        for (int j = jj; j < min(n, jj + 8); j++) d[i][j] = min(d[i][j], d[k][j] + d[i][k]);
}

//= different: the pivot hoisted, which a negative diagonal shows
void paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      int via = d[i][k];
      for (int j = 0; j < n; j++) d[i][j] = min(d[i][j], via + d[k][j]);
    }
}

//= reference
int common(int n, int m, const char *a, const char *b) {
  int table[n + 1][m + 1];
  for (int i = 0; i <= n; i++)
    for (int j = 0; j <= m; j++)
      if (i == 0 || j == 0) table[i][j] = 0;
      else if (a[i - 1] == b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
      else table[i][j] = max(table[i - 1][j], table[i][j - 1]);
  return table[n][m];
}

//= equivalent: a dynamic program in one row
int common(int n, int m, const char *a, const char *b) {
  int *row = calloc(m + 1, sizeof(int));
  for (int i = 0; i < n; i++) {
    int diagonal = 0;
    for (int j = 1; j <= m; j++) {
      int up = row[j];
      row[j] = b[j - 1] != a[i] ? max(row[j - 1], up) : 1 + diagonal;
      diagonal = up;
    }
  }
  int length = row[m];
  free(row);
  return length;
}

//= reference
void histogram(int n, const uint8_t *data, const float *weight, float *bins) {
  for (int i = 0; i < n; i++) bins[data[i]] += weight[data[i] & 7];
}

//= equivalent: indirect subscripts, unrolled in order
void histogram(int n, const uint8_t *data, const float *weight, float *bins) {
  int i = 0;
  for (; i + 1 < n; i += 2) {
    int x = data[i], y = data[i + 1];
    bins[x] += weight[x & 7];
    bins[y] += weight[y & 7];
  }
  if (i < n) bins[data[i]] += weight[data[i] & 7];
}

//= different: two loads before two stores
void histogram(int n, const uint8_t *data, const float *weight, float *bins) {
  int i = 0;
  for (; i + 1 < n; i += 2) {
    float x = bins[data[i]], y = bins[data[i + 1]];
    bins[data[i]] = x + weight[data[i] & 7];
    bins[data[i + 1]] = y + weight[data[i + 1] & 7];
  }
  if (i < n) bins[data[i]] += weight[data[i] & 7];
}

//= reference
void sparse(int n, const int *start, const int *column, const double *v, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = start[i]; k < start[i + 1]; k++) y[i] += v[k] * x[column[k]];
  }
}

//= equivalent: bounds from memory, unchanged but for names | however the arrays overlap
void sparse(int rows, const int *p, const int *c, const double *a, const double *in, double *out) {
  for (int r = 0; r < rows; r++) {
    out[r] = 0;
    for (int e = p[r]; e < p[r + 1]; e++) { out[r] += a[e] * in[c[e]]; }
  }
}

//= unknown: bounds from memory, with an accumulator | depend on data
void sparse(int n, const int *start, const int *column, const double *v, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    int end = start[i + 1];
    for (int k = start[i]; k < end; k++) s += v[k] * x[column[k]];
    y[i] = s;
  }
}

//= reference
int find(int n, const int *a, int key) {
  for (int i = 0; i < n; i++)
    if (a[i] == key) return i;
  return -1;
}

//= unknown: a search, unrolled | depends on data | they agree on
int find(int n, const int *a, int key) {
  int i = 0;
  for (; i + 1 < n; i += 2) {
    if (a[i] == key) return i;
    if (a[i + 1] == key) return i + 1;
  }
  return i < n && a[i] == key ? i : -1;
}

//= different: the last match
int find(int n, const int *a, int key) {
  for (int i = n - 1; i >= 0; i--)
    if (a[i] == key) return i;
  return -1;
}

//= reference
int calls;
void show(int n, const int *a) {
  calls++;
  for (int i = 0; i < n; i++) printf("%d\n", a[i] * 2);
}

//= equivalent: output in the same order
int calls;
void show(int n, const int *a) {
  for (const int *p = a; p < a + n; p++) printf("%d\n", *p << 1);
  calls += 1;
}

//= different: output in another order | line 1 of the output
int calls;
void show(int n, const int *a) {
  calls++;
  for (int i = n - 1; i >= 0; i--) printf("%d\n", a[i] * 2);
}

//= different: a global is no longer written | calls
int calls;
void show(int n, const int *a) {
  for (int i = 0; i < n; i++) printf("%d\n", a[i] * 2);
}

//= reference
int next(void) {
  static int state = 1;
  return state += 2;
}

//= not equivalent: what a static variable holds in later calls
int next(void) { return 3; }

//= reference
static void step(int n, int *to, const int *from) {
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
int main(void) {
  int a[9] = {0};
  step(8, a + 1, a);
  printf("%d\n", a[8]);
}

//= different: a callee that is equivalent only without overlap, called with overlap | the output
static void step(int n, int *to, const int *from) {
  for (int i = n - 1; i >= 0; i--) to[i] = from[i] + 1;
}
int main(void) {
  int a[9] = {0};
  step(8, a + 1, a);
  printf("%d\n", a[8]);
}

//= reference
void scatter(int n, int A[][2], const int *pick) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][pick[j]] = i;
}

//= unknown: they differ only where an index array leaves the row
void scatter(int n, int A[][2], const int *pick) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < n; j++) A[i][pick[j] & 1] = i;
}
