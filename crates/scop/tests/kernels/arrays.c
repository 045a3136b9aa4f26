// Shapes, structs and subscripts.
#include <stddef.h>

void padded(int n, float *out, const float *in) {
  for (int i = 1; i <= n; i++) // expect: scop depth=2, parallel
    for (int j = 1; j <= n; j++) // expect: parallel
      out[i * (n + 2) + j] = in[(i - 1) * (n + 2) + j] + in[i * (n + 2) + j + 1];
}

void cube(int a, int b, int c, int *A) {
  for (int i = 0; i < a; i++) // expect: scop depth=3, parallel
    for (int j = 1; j < b; j++) // expect: sequential
      for (int k = 0; k < c; k++) // expect: parallel
        A[(i * b + j) * c + k] += A[(i * b + j - 1) * c + k];
}

void neighbours(size_t n, double *A) {
  for (size_t i = 1; i < n; i++) // expect: scop depth=2, sequential
    for (size_t j = 0; j < n; j++) { // expect: parallel
      size_t at = i * n + j;
      A[at] += A[at - n];
    }
}

void mirrored(unsigned h, unsigned w, unsigned char *to, const unsigned char *from) {
  for (unsigned y = 0; y < h; y++) // expect: scop depth=3, parallel
    for (unsigned x = 0; x < w; x++) // expect: parallel
      for (unsigned c = 0; c < 3; c++) // expect: parallel
        to[(y * w + w - 1 - x) * 3 + c] = from[(y * w + x) * 3 + c];
}

void strided_window(int n, int taps, int *A) {
  for (int i = 0; i < n; i++) // expect: sequential
    for (int k = 0; k < taps; k++) // expect: parallel
      A[2 * i + k] = A[2 * i + k] * 3 + i;
}

struct matrix { int rows, columns; double *data; };
void scale(struct matrix *m) {
  for (int i = 0; i < m->rows; i++) // expect: scop depth=2, parallel
    for (int j = 0; j < m->columns; j++) // expect: parallel
      m->data[i * m->columns + j] *= 0.5;
}

struct body { double x, v; int age; };
void move(int n, struct body P[100]) {
  for (int i = 1; i < n; i++) { // expect: scop depth=1, parallel
    P[i].x += P[i - 1].v;
    P[i].age++;
  }
  for (int i = 1; i < n; i++) { // expect: sequential
    struct body b = P[i - 1];
    b.x += 1;
    P[i] = b;
  }
}

void clamped(int n, float out[n][n], float in[n][n]) {
  for (int y = 0; y < n; y++) // expect: scop depth=2, parallel
    for (int x = 0; x < n; x++) // expect: parallel
      out[y][x] = in[y > 0 ? y - 1 : 0][x] + in[y][x + 1 < n ? x + 1 : n - 1];
}

void ring(int n, int A[100], int B[100]) {
  for (int i = 0; i < n; i++) // expect: scop depth=1, parallel
    B[i] = A[(i + 1) % n];
}

void row_histograms(int n, unsigned counts[n][16], unsigned char A[n][n]) {
  for (int i = 0; i < n; i++) // expect: scop depth=2, parallel
    for (int j = 0; j < n; j++)
      counts[i][A[i][j] & 15]++;
}

void squares(int n, int *A) {
  for (int i = 1; i < n % 10; i++) // expect: sequential
    A[i * i] = A[i] + 1;
}

void same_array(int n, double A[101]) {
  double *next = A + 1;
  for (int i = 0; i < n; i++) // expect: sequential
    next[i] = A[i] + 1;
}

void scratch_row(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) { // expect: scop depth=2, parallel
    double row[n];
    for (int j = 0; j < n; j++) row[j] = A[i][j];
    for (int j = 0; j < n; j++) A[i][j] += row[n - 1 - j];
  }
}

void sparse(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  for (int i = 0; i < n; i++) { // expect: scop depth=2, parallel
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

void cleared_first(int n, double *C, const double *A) {
  for (int k = 0; k < n * n; k++) C[k] = 0; // expect: parallel
  for (int i = 0; i < n; i++) // expect: scop depth=2, parallel
    for (int j = 0; j < n; j++) C[i * n + j] += A[j * n + i];
}

void copied_back(int n, double *A, double *B) {
  for (int t = 0; t < 2; t++) { // expect: sequential
    for (int i = 1; i < n; i++) // expect: parallel
      for (int j = 0; j < n; j++) B[i * n + j] = A[(i - 1) * n + j];
    for (int k = 0; k < n * n; k++) A[k] = B[k]; // expect: parallel
  }
}

void planes(int n, int *A) {
  long plane = (long)n * n;
  int *second = A + 1;
  if (n == 0) return;
  for (int i = 0; i < n; i++) // expect: scop depth=3, parallel
    for (int j = 0; j < n; j++) // expect: parallel
      for (int k = 0; k < n - 1; k++) // expect: sequential
        second[i * plane + j * n + k] = A[i * plane + j * n + k] + 1;
}

void zero_padded(int n, float out[n][n], float in[n][n], float limit[n]) {
  for (int y = 0; y < n; y++) // expect: scop depth=4, parallel
    for (int x = 0; x < n; x++) {
      float sum = x > 0 ? (in[y][x] > 0 ? in[y][x - 1] : limit[x]) : in[y][0];
      for (int i = -1; i <= 1; i++)
        for (int j = -2; j <= 2; j++)
          if (y + i >= 0 && y + i < n && x + j >= 0 && x + j < n) sum += in[y + i][x + j];
      out[y][x] = sum;
    }
}

void packed_triangle(int n, int *T) {
  for (int i = 0; i < n; i++) // expect: scop depth=2
    for (int j = 0; j <= i; j++) // expect: parallel
      T[i * (i + 1) / 2 + j] += j;
}

void pairs(int n, int A[300], int B[300]) {
  for (int i = -2; i < n; i++) // expect: parallel
    B[(i ^ 2) + 8] = A[(i | 4) + 8];
  for (int i = 0; i < n; i++) // expect: sequential
    B[i | 1] = i;
}
