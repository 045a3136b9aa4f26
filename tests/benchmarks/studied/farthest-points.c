// Samples a point cloud for a network's next layer, taking each time the point farthest from all taken before.
// sizes: count=8192 samples=192
// arguments: count, samples, shorts(3 * count, -8000, 8000), zeros(count), zeros(samples)
#include <stdint.h>

typedef struct { int16_t x, y, z; } point;

static inline int32_t squared_distance(const point *a, const point *b) {
  int32_t x = a->x - b->x, y = a->y - b->y, z = a->z - b->z;
  return x * x + y * y + z * z;
}

void kernel(int count, int samples, const point *cloud, int32_t *gap, int *chosen) {
  for (int i = 0; i < count; i++) gap[i] = INT32_MAX;
  chosen[0] = 0;
  for (int s = 1; s < samples; s++) {
    const point *last = &cloud[chosen[s - 1]];
    int32_t widest = -1;
    int farthest = 0;
    for (int i = 0; i < count; i++) {
      int32_t distance = squared_distance(&cloud[i], last);
      if (distance < gap[i]) gap[i] = distance;
      if (gap[i] > widest) {
        widest = gap[i];
        farthest = i;
      }
    }
    chosen[s] = farthest;
  }
}
