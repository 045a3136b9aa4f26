#include <math.h>
#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))

//= reference
void lu(int n, double A[n][n]) {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++) A[i][k] /= A[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];
  }
}

//= equivalent: row by row, with an accumulator
void lu(int n, double A[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = A[i][j];
      for (int k = 0; k < MIN(i, j); k++) s -= A[k][j] * A[i][k];
      A[i][j] = j < i ? s / A[j][j] : s;
    }
}

//= equivalent: blocked, with a delayed update
void lu(int n, double *A) {
  for (int kk = 0; kk < n; kk += 16) {
    int end = MIN(kk + 16, n);
    for (int k = kk; k < end; k++)
      for (int i = k + 1; i < n; i++) {
        double l = A[i * n + k] /= A[k * n + k];
        for (int j = k + 1; j < end; j++) A[i * n + j] -= l * A[k * n + j];
      }
    for (int k = kk; k < end; k++)
      for (int i = k + 1; i < end; i++)
        for (int j = end; j < n; j++) A[i * n + j] -= A[i * n + k] * A[k * n + j];
    for (int i = end; i < n; i++)
      for (int k = kk; k < end; k++)
        for (int j = end; j < n; j++) A[i * n + j] -= A[i * n + k] * A[k * n + j];
  }
}

//= equivalent fast: dot products subtracted at once | reordered
void lu(int n, double A[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < i && k < j; k++) s += A[i][k] * A[k][j];
      A[i][j] -= s;
      if (j < i) A[i][j] /= A[j][j];
    }
}

//= different: a reciprocal
void lu(int n, double A[n][n]) {
  for (int k = 0; k < n; k++) {
    double r = 1 / A[k][k];
    for (int i = k + 1; i < n; i++) {
      A[i][k] *= r;
      for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];
    }
  }
}

//= reference
void solve(int n, const double L[n][n], double x[n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
}

//= equivalent: by columns
void solve(int n, const double *L, double *x) {
  for (int j = 0; j < n; j++) {
    double own = x[j] = x[j] / L[j * (n + 1)];
    for (int i = j + 1; i < n; i++) x[i] -= L[i * n + j] * own;
  }
}

//= different: transposed | n = 2
void solve(int n, const double L[n][n], double x[n]) {
  for (int j = 0; j < n; j++) {
    x[j] /= L[j][j];
    for (int i = j + 1; i < n; i++) x[i] -= L[j][i] * x[j];
  }
}

//= reference
void gram(int n, int m, const float X[m][n], float G[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < m; k++) s += X[k][i] * X[k][j];
      G[i][j] = s;
    }
}

//= equivalent: one triangle, mirrored
void gram(int n, int m, const float X[m][n], float G[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      float s = 0;
      for (int k = 0; k < m; k++) s += X[k][i] * X[k][j];
      G[i][j] = G[j][i] = s;
    }
}

//= reference
void transpose(int rows, int columns, const int *in, int *out) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) out[c * rows + r] = in[r * columns + c];
}

//= equivalent: through a tile
void transpose(int rows, int columns, const int *in, int *out) {
  int tile[16][17];
  for (int r0 = 0; r0 < rows; r0 += 16)
    for (int c0 = 0; c0 < columns; c0 += 16) {
      for (int r = 0; r < MIN(16, rows - r0); r++)
        for (int c = 0; c < MIN(16, columns - c0); c++) tile[c][r] = in[(r0 + r) * columns + c0 + c];
      for (int c = 0; c < MIN(16, columns - c0); c++)
        for (int r = 0; r < MIN(16, rows - r0); r++) out[(c0 + c) * rows + r0 + r] = tile[c][r];
    }
}

//= equivalent: running subscripts
void transpose(int rows, int columns, const int *in, int *out) {
  int to = 0;
  for (int c = 0; c < columns; c++)
    for (int r = 0, from = c; r < rows; r++, from += columns) out[to++] = in[from];
}

//= different: only right for squares
void transpose(int rows, int columns, const int *in, int *out) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) out[c * columns + r] = in[r * columns + c];
}

//= reference
void atax(int m, int n, double **A, const double *x, double *y) {
  double *t = malloc(m * sizeof(double));
  for (int i = 0; i < m; i++) {
    t[i] = 0;
    for (int j = 0; j < n; j++) t[i] += A[i][j] * x[j];
  }
  for (int j = 0; j < n; j++) {
    y[j] = 0;
    for (int i = 0; i < m; i++) y[j] += A[i][j] * t[i];
  }
  free(t);
}

//= equivalent: row pointers, fused, with the temporary contracted | rows behind different pointers
void atax(int m, int n, double **A, const double *x, double *y) {
  for (int j = 0; j < n; j++) y[j] = 0;
  for (int i = 0; i < m; i++) {
    const double *row = A[i];
    double t = 0;
    for (int j = 0; j < n; j++) t += row[j] * x[j];
    for (int j = 0; j < n; j++) y[j] += row[j] * t;
  }
}

//= equivalent fast: the same with the rows backwards | reordered
void atax(int m, int n, double **A, const double *x, double *y) {
  for (int j = 0; j < n; j++) y[j] = 0;
  for (int i = m - 1; i >= 0; i--) {
    double t = 0;
    for (int j = 0; j < n; j++) t += A[i][j] * x[j];
    for (int j = 0; j < n; j++) y[j] += A[i][j] * t;
  }
}

//= reference
typedef struct { int rows, columns; float *data; } Matrix;
void softmax(Matrix *m) {
  for (int i = 0; i < m->rows; i++) {
    float most = -INFINITY, sum = 0;
    for (int j = 0; j < m->columns; j++)
      if (m->data[i * m->columns + j] > most) most = m->data[i * m->columns + j];
    for (int j = 0; j < m->columns; j++) sum += expf(m->data[i * m->columns + j] - most);
    for (int j = 0; j < m->columns; j++)
      m->data[i * m->columns + j] = expf(m->data[i * m->columns + j] - most) / sum;
  }
}

//= equivalent: sizes in a record, exponentials kept | m.columns, m.rows >= 0
typedef struct { int rows, columns; float *data; } Matrix;
void softmax(Matrix *m) {
  const int n = m->columns;
  float *row = m->data;
  for (int i = 0; i < m->rows; i++, row += n) {
    float most = -INFINITY, sum = 0;
    for (int j = 0; j < n; j++) most = most < row[j] ? row[j] : most;
    for (int j = 0; j < n; j++) sum += row[j] = expf(row[j] - most);
    for (int j = 0; j < n; j++) row[j] /= sum;
  }
}

//= reference
typedef struct { float x, y; int id; } Body;
void pull(int n, const Body *bodies, float *force) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i == j) continue;
      float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y;
      force[i] += dx / (dx * dx + dy * dy);
    }
}

//= equivalent: records split into arrays, the range split at the diagonal
typedef struct { float x, y; int id; } Body;
static float term(float dx, float dy) { return dx / (dy * dy + dx * dx); }
void pull(int n, const Body *bodies, float *force) {
  float xs[n + 1], ys[n + 1];
  for (int i = 0; i < n; i++) xs[i] = bodies[i].x, ys[i] = bodies[i].y;
  for (int i = 0; i < n; i++) {
    Body own = bodies[i];
    float f = force[i];
    for (int j = 0; j < i; j++) f += term(xs[j] - own.x, ys[j] - own.y);
    for (int j = i + 1; j < n; j++) f += term(xs[j] - own.x, ys[j] - own.y);
    force[i] = f;
  }
}

//= reference
void layer(int C, int K, int H, int W, const float *in, const float *f, float *out) {
  for (int k = 0; k < K; k++)
    for (int y = 0; y < H; y++)
      for (int x = 0; x < W; x++) {
        float s = 0;
        for (int c = 0; c < C; c++)
          for (int u = 0; u < 3; u++) s += in[(c * H + y) * (W + 2) + x + u] * f[(k * C + c) * 3 + u];
        out[(k * H + y) * W + x] = s > 0 ? s : 0;
      }
}

//= equivalent: four dimensions, with the activation split off
void layer(int C, int K, int H, int W, const float *in, const float *f, float *out) {
  for (int i = 0; i < K * H * W; i++) out[i] = 0;
  for (int c = 0; c < C; c++)
    for (int k = 0; k < K; k++) {
      const float *w = f + k * C * 3 + c * 3;
      float *plane = out + k * H * W;
      for (int y = 0; y < H; y++)
        for (int u = 0; u < 3; u++)
          for (int x = 0; x < W; x++) plane[y * W + x] += w[u] * in[c * H * (W + 2) + y * (W + 2) + x + u];
    }
  for (int i = 0; i < K * H * W; i++)
    if (!(out[i] > 0)) out[i] = 0;
}
