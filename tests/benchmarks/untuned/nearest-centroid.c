// The assignment step of k-means, on small integer coordinates.
// sizes: n=20000 k=32 d=16
// arguments: n, k, d, ints(n * d, 0, 256), ints(k * d, 0, 256), zeros(n)
#include <limits.h>

static int distance(const int *a, const int *b, int d) {
  int sum = 0;
  for (int i = 0; i < d; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

void kernel(int n, int k, int d, const int *points, const int *centroids, int *nearest) {
  for (int p = 0; p < n; p++) {
    int least = INT_MAX;
    for (int c = 0; c < k; c++) {
      int own = distance(points + p * d, centroids + c * d, d);
      if (own < least) least = own, nearest[p] = c;
    }
  }
}
