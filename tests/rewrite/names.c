// What can be named where a nest stands.
#include <math.h>
#include <stdio.h>
#define min 3
#define i_tile +
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define TWICE(statement) do { statement puts(#statement); statement } while (0)
typedef struct { const double *in; double *out; int n; } Job;
typedef struct { double x, y; } Point;
struct Body { Point *points; union { double weight; long bits; }; };
static double A[32][32], B[32 * 33];
static Point points[32];
static void print(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * (i % 11 + 1);
  printf("%.17g\n", sum);
}

static void job(const Job *job) {
  const int n = job->n;
  EACH(j, n) // rewritten
    EACH(i, n) job->out[i * n + j] += sqrt(job->in[i] + min);
}

static void move(struct Body *body, int n) {
  for (int i = 0; i < n; i++) body->points[i].x += i; // rewritten
  puts("");
  for (int i = 0; i < n; i++) points[i].y = body->weight; // left: anonymous member
}

static void padded(int n, double X[n][n + 1]) {
  n -= 2;
  puts("");
  if (n > 3) for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) X[i][j] += j; else puts("few"); // rewritten
}

static double declared(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += B[i]; // rewritten
  double mean = sum / n;
  for (int i = 0; i < n; i++) B[i] -= mean; // rewritten
  return mean;
}

static int count(void) {
  static int calls;
  return ++calls;
}

static void hidden(int n) {
  for (int i = 0; i < n; i++) B[i] += count(); // left: `calls`
  puts("");
  TWICE(for (int i = 0; i < n; i++) B[i] += B[i + 1];); // left: macro
}

static void hinted(int n) {
#pragma GCC unroll 2
  for (int i = 0; i < n; i++) B[i] *= 3; // left: a pragma applies
}

static void unset(int n) {
  int width;
  if (n > 0) width = n / 2;
  puts("");
  for (int i = 0; i < n; i++) // left: `width`, which may have no value
    for (int j = 0; j < width; j++) A[j][i] += 1;
}

int main(void) {
  Job all = {B, &A[0][0], 32};
  struct Body body = {points, {2}};
  padded(32, (double(*)[33])B);
  job(&all);
  move(&body, 32);
  printf("%g\n", declared(100));
  hidden(50);
  hinted(9);
  unset(8);
  print(1024, &A[0][0]);
  print(1024, B);
  printf("%g\n", points[9].x + points[9].y);
}
