/* Each kernel runs on read-only data for which it stores nothing, and then on data that it changes. */
#include <stdio.h>
#include <string.h>

#define N 72
struct point { float x, y, z; };

void clamp(int n, int *a) {
  for (int i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}
void clamp_twice(int n, float *a) {
  for (int i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
    else if (a[i] > 9) a[i] = 9;
}
void clamp_bytes(int n, signed char *a) {
  for (int i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}
void clamp_fields(int n, struct point *p) {
  for (int i = 0; i < n; i++)
    if (p[i].y < 0) p[i].y = -p[i].y;
}
void clamp_indirectly(int n, int *a, const int *restrict at) {
  for (int i = 0; i < n; i++)
    if (a[at[i]] < 0) a[at[i]] = i;
}
static void raise_to(int *x, int least) {
  if (*x < least) *x = least;
}
void clamp_by_helper(int n, int *a) {
  for (int i = 0; i < n; i++) raise_to(&a[i], 0);
}
void maximum(int n, int *restrict most, const int *restrict a) {
  for (int i = 0; i < n; i++)
    if (a[i] > *most) *most = a[i];
}
void minimum_of_doubles(int n, double *restrict least, const double *restrict a) {
  for (int i = 0; i < n; i++)
    if (a[i] <= least[0]) least[0] = a[i];
}
void guarded_count(int n, int *restrict count, const int *restrict a) {
  for (int i = 0; i < n; i++)
    if (*count < 50 && a[i] < 0) *count += 1;
}
void count_up(int n, int *restrict count) {
  for (int i = 0; i < n; i++) *count += 2;
}
void min_plus(int n, float c[restrict n][n], const float a[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (a[i][k] + a[k][j] < c[i][j]) c[i][j] = a[i][k] + a[k][j];
}
void shortest_paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
}
void product(int n, int p, float c[restrict n][n], const float a[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * a[k][j];
}

static const int ints[N][N] = {{0, 1}};
static const float floats[N][N] = {{0}};
static const double doubles[1] = {-1};
static const signed char bytes[N] = {1};
static const struct point points[N] = {{1}};

int some_ints[N][N], at[N];
float some_floats[N][N], other_floats[N][N];
double some_doubles[N];
signed char some_bytes[N];
struct point some_points[N];

static void fill(void) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) {
      some_ints[i][j] = (i * 7 + j * 13) % 23 - (i == 0 ? 9 : 0);
      some_floats[i][j] = (i * 5 + j * 3) % 17 - (i == 0 ? 4 : 0);
      other_floats[i][j] = (i + j * j) % 11;
    }
    at[i] = i * 5 % N;
    some_doubles[i] = i % 7;
    some_bytes[i] = i * 37;
    some_points[i].y = i % 5 - 2;
  }
}

static void show(const char *name, const void *data, size_t size) {
  unsigned hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)data)[i];
  printf("%s %u\n", name, hash);
  fill();
}

/* The call through a volatile pointer keeps the kernel from seeing its arguments. */
#define CALL(kernel, ...) do { __typeof__(kernel) *volatile call = kernel; call(__VA_ARGS__); } while (0)
#define SHOW(kernel, data, ...) do { CALL(kernel, __VA_ARGS__); show(#kernel, &data, sizeof data); } while (0)

int main(void) {
  fill();
  CALL(clamp, N, (int *)ints);
  CALL(clamp_twice, N, (float *)floats);
  CALL(clamp_bytes, N, (signed char *)bytes);
  CALL(clamp_fields, N, (struct point *)points);
  CALL(clamp_indirectly, N, (int *)ints, at);
  CALL(clamp_by_helper, N, (int *)ints);
  CALL(maximum, N, (int *)&ints[0][1], ints[1]);
  CALL(minimum_of_doubles, N, (double *)doubles, some_doubles);
  CALL(guarded_count, N, (int *)ints, ints[1]);
  CALL(count_up, 0, (int *)ints);
  CALL(min_plus, N, (void *)floats, (void *)other_floats);
  CALL(shortest_paths, N - 1, (void *)ints[1]);
  CALL(product, N, 0, (void *)floats, (void *)other_floats);

  SHOW(clamp, some_ints, N - 1, some_ints[0]);
  SHOW(clamp_twice, some_floats, N - 1, some_floats[0]);
  SHOW(clamp_bytes, some_bytes, N - 1, some_bytes);
  SHOW(clamp_fields, some_points, N - 1, some_points);
  SHOW(clamp_indirectly, some_ints, N, some_ints[0], at);
  SHOW(clamp_by_helper, some_ints, N, some_ints[0]);
  SHOW(maximum, some_ints, N, some_ints[0], some_ints[1]);
  SHOW(guarded_count, some_ints, N, some_ints[1], some_ints[0]);
  SHOW(min_plus, some_floats, N, some_floats, (void *)other_floats);
  SHOW(shortest_paths, some_ints, N - 1, (void *)some_ints[1]);

  /* Equal to the old value, and yet another. */
  double zero = -0.0;
  CALL(minimum_of_doubles, N, &zero, some_doubles);
  printf("%g\n", zero);
}
