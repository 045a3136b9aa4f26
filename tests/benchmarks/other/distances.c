// Euclidean distances between two sets of points, as k-means and nearest neighbours need them.
// sizes: m=2000 n=1500 d=128
// arguments: m, n, d, floats(m * d), floats(n * d), floats(m * n)
#include <math.h>

void kernel(int m, int n, int d, const float *p, const float *q, float *distance) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < d; k++) {
        float difference = p[i * d + k] - q[j * d + k];
        sum += difference * difference;
      }
      distance[i * n + j] = sqrtf(sum);
    }
}
