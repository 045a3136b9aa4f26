#include <stdlib.h>
#include <string.h>
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

//= reference
void jacobi(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
  }
}

//= equivalent: fused with a shift, both ends peeled
void jacobi(int steps, int n, double *a, double *b) {
  if (n < 3) return;
  for (int t = 0; t < steps; t++) {
    b[1] = (a[0] + a[1] + a[2]) / 3;
    for (int i = 2; i < n - 1; i++) {
      b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
      a[i - 1] = (b[i - 2] + b[i - 1] + b[i]) / 3;
    }
    a[n - 2] = (b[n - 3] + b[n - 2] + b[n - 1]) / 3;
  }
}

//= equivalent: skewed and tiled in time
void jacobi(int steps, int n, double *a, double *b) {
  for (int tt = 0; tt < steps; tt += 8)
    for (int ss = 0; ss < n + 2 * steps; ss += 16)
      for (int t = tt; t < min(tt + 8, steps); t++) {
        for (int s = max(ss, 2 * t + 1); s < min(ss + 16, 2 * t + n - 1); s++) {
          int i = s - 2 * t;
          b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
        }
        for (int s = max(ss, 2 * t + 2); s < min(ss + 16, 2 * t + n); s++) {
          int i = s - 2 * t - 1;
          a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
        }
      }
}

//= equivalent: swapped buffers, and commuted neighbours
void jacobi(int steps, int n, double *a, double *b) {
  double *from = a, *to = b;
  for (int t = 0; t < 2 * steps; t++) {
    for (int i = 1; i < n - 1; i++) to[i] = (from[i + 1] + (from[i] + from[i - 1])) / 3;
    double *other = from;
    from = to;
    to = other;
  }
}

//= equivalent: a window in registers, in a helper
static void sweep(int n, const double *in, double *out) {
  if (n < 3) return;
  double left = in[0], middle = in[1];
  for (int i = 1; i < n - 1; i++) {
    double right = in[i + 1];
    out[i] = (left + middle + right) / 3;
    left = middle;
    middle = right;
  }
}
void jacobi(int steps, int n, double *a, double *b) {
  while (steps-- > 0) { sweep(n, a, b); sweep(n, b, a); }
}

//= equivalent fast: regrouped neighbours | reordered
void jacobi(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1] + a[i]) / 3;
    for (int i = n - 2; i > 0; i--) a[i] = (b[i - 1] + (b[i] + b[i + 1])) / 3;
  }
}

//= different: fused without a shift | steps = 1, n = 4
void jacobi(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
      a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
    }
}

//= different: tiled in time without a skew | steps = 1, n = 257
void jacobi(int steps, int n, double *a, double *b) {
  for (int ii = 1; ii < n - 1; ii += 254)
    for (int t = 0; t < steps; t++) {
      for (int i = ii; i < min(ii + 254, n - 1); i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
      for (int i = ii; i < min(ii + 254, n - 1); i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
    }
}

//= different: time unrolled without its remainder | steps = 1, n = 3 | steps mod 2 = 0
void jacobi(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps / 2; t++)
    for (int u = 0; u < 2; u++) {
      for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
      for (int i = 1; i < n - 1; i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3;
    }
}

//= different: a third in place of a division
void jacobi(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) * (1.0 / 3);
    for (int i = 1; i < n - 1; i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) * (1.0 / 3);
  }
}

//= reference
void heat(int steps, int n, float *u) {
  float next[n + 1];
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) next[i] = u[i] + 0.1f * (u[i - 1] - 2 * u[i] + u[i + 1]);
    for (int i = 1; i < n - 1; i++) u[i] = next[i];
  }
}

//= equivalent: in place, with the old neighbour in a scalar
void heat(int steps, int n, float *u) {
  for (int t = 0; t < steps && n > 2; t++) {
    float left = u[0];
    for (int i = 1; i < n - 1; i++) {
      float own = u[i];
      u[i] = own + 0.1f * (left - 2 * own + u[i + 1]);
      left = own;
    }
  }
}

//= equivalent: two rows by parity, copied back at the end
void heat(int steps, int n, float *u) {
  if (n < 1) return;
  float (*rows)[n] = malloc(2 * n * sizeof(float));
  memcpy(rows[0], u, n * sizeof(float));
  memcpy(rows[1], u, n * sizeof(float));
  int now = 0;
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      rows[1 - now][i] = rows[now][i] + 0.1f * (rows[now][i - 1] - 2 * rows[now][i] + rows[now][i + 1]);
    now ^= 1;
  }
  memcpy(u, rows[now], n * sizeof(float));
  free(rows);
}

//= equivalent: whole arrays copied back, ends and all
void heat(int steps, int n, float *u) {
  if (n < 2) return;
  float *next = malloc(n * sizeof *next);
  for (int t = 0; t < steps; t++) {
    next[0] = u[0];
    next[n - 1] = u[n - 1];
    for (int i = 1; i < n - 1; i++) next[i] = u[i] + 0.1f * (u[i - 1] - 2 * u[i] + u[i + 1]);
    memcpy(u, next, n * sizeof *next);
  }
  free(next);
}

//= different: swapped buffers that are not copied back | steps = 1
void heat(int steps, int n, float *u) {
  if (n < 1) return;
  float *spare = malloc(n * sizeof(float)), *from = u, *to = spare;
  memcpy(spare, u, n * sizeof(float));
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) to[i] = from[i] + 0.1f * (from[i - 1] - 2 * from[i] + from[i + 1]);
    float *other = from; from = to; to = other;
  }
  free(spare);
}

//= reference
void seidel(int n, int m, double A[n][m]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++) A[i][j] = 0.25 * (A[i - 1][j] + A[i][j - 1] + A[i - 1][j + 1]);
}

//= equivalent: a wavefront, on a flat array
void seidel(int n, int m, double *A) {
  for (int w = 3; w <= 2 * (n - 1) + m - 2; w++)
    for (int i = max(1, (w - m + 3) / 2); i <= min(n - 1, (w - 1) / 2); i++) {
      int j = w - 2 * i;
      A[i * m + j] = 0.25 * (A[(i - 1) * m + j] + A[i * m + j - 1] + A[(i - 1) * m + j + 1]);
    }
}

//= equivalent: skewed, then interchanged
void seidel(int n, int m, double A[n][m]) {
  for (int s = 2; s < n + m - 2; s++)
    for (int i = 1; i < n; i++)
      if (s - i >= 1 && s - i < m - 1)
        A[i][s - i] = 0.25 * (A[i - 1][s - i] + A[i][s - i - 1] + A[i - 1][s - i + 1]);
}

//= different: interchanged | n = 3, m = 4 | A[2][1]
void seidel(int n, int m, double A[n][m]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n; i++) A[i][j] = 0.25 * (A[i - 1][j] + A[i][j - 1] + A[i - 1][j + 1]);
}

//= reference
void blur(int h, int w, const float *in, float *out) {
  float *across = malloc(sizeof(float) * h * w);
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++)
      across[y * w + x] = (in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1]) / 3;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] = (across[(y - 1) * w + x] + across[y * w + x] + across[(y + 1) * w + x]) / 3;
  free(across);
}

//= equivalent: recomputed at each use
static float row(const float *p) { return (p[-1] + p[0] + p[1]) / 3; }
void blur(int h, int w, const float *in, float *out) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      const float *p = in + y * w + x;
      out[y * w + x] = (row(p - w) + row(p) + row(p + w)) / 3;
    }
}

//= equivalent: a circular buffer of three rows
void blur(int h, int w, const float *in, float *out) {
  float lines[3][w + 1];
  for (int y = 0; y < h; y++) {
    for (int x = 1; x < w - 1; x++)
      lines[y % 3][x] = (in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1]) / 3;
    if (y < 2) continue;
    for (int x = 1; x < w - 1; x++)
      out[(y - 1) * w + x] = (lines[(y - 2) % 3][x] + lines[(y - 1) % 3][x] + lines[y % 3][x]) / 3;
  }
}

//= equivalent: three rotating row pointers
void blur(int h, int w, const float *in, float *out) {
  float first[w + 1], second[w + 1], third[w + 1];
  float *above = first, *middle = second, *below = third;
  for (int y = 0; y < h; y++) {
    for (int x = 1; x < w - 1; x++)
      below[x] = (in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1]) / 3;
    for (int x = 1; x < w - 1 && y >= 2; x++) out[(y - 1) * w + x] = (above[x] + middle[x] + below[x]) / 3;
    float *oldest = above;
    above = middle;
    middle = below;
    below = oldest;
  }
}

//= equivalent: overlapped tiles
void blur(int h, int w, const float *in, float *out) {
  for (int y0 = 1; y0 < h - 1; y0 += 8)
    for (int x0 = 1; x0 < w - 1; x0 += 32) {
      float tile[10][32];
      int rows = min(8, h - 1 - y0), columns = min(32, w - 1 - x0);
      for (int y = -1; y <= rows; y++)
        for (int x = 0; x < columns; x++) {
          int at = (y0 + y) * w + x0 + x;
          tile[y + 1][x] = (in[at - 1] + in[at] + in[at + 1]) / 3;
        }
      for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
          out[(y0 + y) * w + x0 + x] = (tile[y][x] + tile[y + 1][x] + tile[y + 2][x]) / 3;
    }
}

//= different: a circular buffer of two rows | h = 3, w = 3
void blur(int h, int w, const float *in, float *out) {
  float lines[2][w + 1];
  for (int y = 0; y < h; y++) {
    for (int x = 1; x < w - 1; x++)
      lines[y % 2][x] = (in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1]) / 3;
    for (int x = 1; x < w - 1 && y >= 2; x++)
      out[(y - 1) * w + x] = (lines[(y - 2) % 2][x] + lines[(y - 1) % 2][x] + lines[y % 2][x]) / 3;
  }
}

//= reference
static const float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
void convolve(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float s = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) s += weights[v][u] * in[(y + v) * (w + 2) + x + u];
      out[y * w + x] = s;
    }
}

//= equivalent: a table unrolled into constants, on padded rows
void convolve(int h, int w, const float *in, float *out) {
  int stride = w + 2;
  for (int y = 0; y < h; y++) {
    const float *a = in + y * stride, *b = a + stride, *c = b + stride;
    for (int x = 0; x < w; x++)
      out[y * w + x] = 0.0f + 1 * a[x] + 2 * a[x + 1] + 1 * a[x + 2] + 2 * b[x] + 4 * b[x + 1] +
                       2 * b[x + 2] + 1 * c[x] + 2 * c[x + 1] + 1 * c[x + 2];
  }
}

//= equivalent: the same without the factors of one
void convolve(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const float *a = &in[y * (w + 2) + x], *b = a + w + 2, *c = a + 2 * w + 4;
      out[y * w + x] = 0.0f + a[0] + 2 * a[1] + a[2] + 2 * b[0] + 4 * b[1] + 2 * b[2] + c[0] + 2 * c[1] + c[2];
    }
}

//= different: another table of the same name
static const float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 2}};
void convolve(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float s = 0;
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) s += weights[v][u] * in[(y + v) * (w + 2) + x + u];
      out[y * w + x] = s;
    }
}

//= reference
void smooth(int n, const double *in, double *out) {
  for (int i = 0; i < n; i++) out[i] = in[(i + n - 1) % n] + in[(i + 1) % n] - in[max(i - 2, 0)];
}

//= equivalent: periodic and clamped ends, peeled
void smooth(int n, const double *in, double *out) {
  if (n == 1) out[0] = in[0] + in[0] - in[0];
  if (n < 2) return;
  out[0] = in[n - 1] + in[1] - in[0];
  for (int i = 1; i < n - 1; i++) out[i] = in[i - 1] + in[i + 1] - (i < 2 ? in[0] : in[i - 2]);
  out[n - 1] = in[n - 2] + in[0] - in[n > 2 ? n - 3 : 0];
}

//= reference
void fir(int n, int taps, const float *x, const float *h, float *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = 0; k < taps; k++)
      if (i - k >= 0) y[i] += h[k] * x[i - k];
  }
}

//= equivalent: the guard as a bound, taps outside
void fir(int n, int taps, const float *x, const float *h, float *y) {
  memset(y, 0, n * sizeof(float));
  for (int k = 0; k < min(taps, n); k++)
    for (int i = k; i < n; i++) y[i] += x[i - k] * h[k];
}

//= equivalent fast: by inputs | reordered
void fir(int n, int taps, const float *x, const float *h, float *y) {
  memset(y, 0, n * sizeof(float));
  for (int j = 0; j < n; j++)
    for (int k = 0; k < taps && j + k < n; k++) y[j + k] += x[j] * h[k];
}
