// Fixed locations that a loop changes under a condition. Where it never holds, they need not exist
// or be writable.
#include <limits.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void
static int hits;

KERNEL count(int n, const float *a, float limit, long *total) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit) ++*total;
}

KERNEL add(int n, const float *a, int term, int *total) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 50) *total += term;
    else if (a[i] < 1) *total -= 3;
  }
}

KERNEL nearest(int n, const float *a, float best, int *place) {
  for (int i = 0; i < n; i++)
    if (a[i] < best) best = a[i], place[0] = i, place[1] = -i;
}

KERNEL raise_to(int n, const float *a, double *most) {
  for (int i = 0; i < n; i++)
    if (a[i] > *most) *most = a[i];
}

KERNEL doubling(int n, const float *a, int *value) {
  for (int i = 0; i < n; i++)
    if (a[i] > 95) *value = *value * 2 + i;
}

// The count is one of the elements.
KERNEL overlapping(int n, int *a, int *total) {
  for (int i = 0; i < n; i++)
    if (a[i] & 1) ++*total;
}

KERNEL global(int n, const float *a) {
  for (int i = 0; i < n; i++)
    if (a[i] > 30) hits++;
}

KERNEL neighbours(int n, const int *a, int *sums) {
  for (int i = 0; i < n; i++) {
    sums[i] = 1;
    if (i > 0 && a[i - 1] & 1) sums[i]++;
    if (i + 1 < n && a[i + 1] & 1) sums[i] += a[i];
  }
}

int main(void) {
  static const double ceiling = 1000;
  float a[150];
  int b[150];
  for (int n = 0; n <= 150; n += 25) {
    for (int i = 0; i < 150; i++) a[i] = b[i] = (i * 37 + n + 5) % 101;
    long total = 7;
    int sum = INT_MIN + 100, place[2] = {-1, 1}, value = 1;
    double most = 20.5;
    count(n, a, 40, &total);
    count(n, a, 200, NULL);
    add(n, a, 50000000, &sum);
    nearest(n, a, 30, place);
    nearest(n, a, -1, NULL);
    raise_to(n, a, &most);
    raise_to(n, a, (double *)&ceiling);
    doubling(n, a, &value);
    overlapping(n, b, b + 60);
    global(n, a);
    neighbours(n / 2, b, b + n % 75);
    for (int i = 0; i < 150; i++) total += b[i] * (i % 5);
    printf("%ld %d %d %d %g %d %d %d\n", total, sum, place[0], place[1], most, value, b[60], hits);
  }
  return 0;
}
