// Suppresses each detected box that a box with a higher score overlaps too much.
// sizes: n=1200
// arguments: shorts(4 * n, 20, 600), floats(n), bytes(n, 3), n, 45, bytes(n, 0)
#include <stdint.h>

struct box { int16_t x, y, width, height; };

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

static int shared_area(struct box a, struct box b) {
  int width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x);
  int height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y);
  return width > 0 && height > 0 ? width * height : 0;
}

void kernel(const struct box *boxes, const float *score, const uint8_t *label, int n, int percent,
            uint8_t *suppressed) {
  for (int i = 0; i < n; i++) {
    if (suppressed[i]) continue;
    int area = boxes[i].width * boxes[i].height;
    for (int j = 0; j < n; j++) {
      if (label[j] != label[i] || score[j] >= score[i]) continue;
      int shared = shared_area(boxes[i], boxes[j]);
      int joined = area + boxes[j].width * boxes[j].height - shared;
      if (100 * shared > percent * joined) suppressed[j] = 1;
    }
  }
}
