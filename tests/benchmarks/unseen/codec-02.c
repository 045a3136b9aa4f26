// Hexagon motion search for each macroblock, by sum of absolute differences plus the cost of the vector.
// sizes: width=1280 height=720 stride=1344 blocks=3600
// arguments: width, height, bytes(width * height, 256), bytes(stride * (height + 64), 256), stride, 4, shorts(2 * blocks, 0, 0), zeros(blocks)
#include <stdint.h>
#include <stdlib.h>

#define PAD 32
#define RANGE 24

typedef struct {
  const uint8_t *cur, *ref;
  int cur_stride, ref_stride, lambda;
  int pred_x, pred_y, best_x, best_y, best_cost;
} search_t;

static const int8_t hexagon[6][2] = {{-2, 0}, {-1, 2}, {1, 2}, {2, 0}, {1, -2}, {-1, -2}};
static const int8_t diamond[4][2] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};

static int sad_16x16(const uint8_t *a, int a_stride, const uint8_t *b, int b_stride) {
  int sum = 0;
  for (int y = 0; y < 16; y++, a += a_stride, b += b_stride)
    for (int x = 0; x < 16; x++) sum += abs(a[x] - b[x]);
  return sum;
}

static void try_vector(search_t *s, int mx, int my) {
  if (abs(mx) > RANGE || abs(my) > RANGE) return;
  int cost = sad_16x16(s->cur, s->cur_stride, s->ref + my * s->ref_stride + mx, s->ref_stride);
  cost += s->lambda * (abs(mx - s->pred_x) + abs(my - s->pred_y));
  if (cost < s->best_cost) {
    s->best_cost = cost;
    s->best_x = mx;
    s->best_y = my;
  }
}

void kernel(int width, int height, const uint8_t *cur, const uint8_t *ref, int stride, int lambda, int16_t *mv,
            int *costs) {
  for (int y = 0; y < height; y += 16) {
    for (int x = 0; x < width; x += 16, mv += 2) {
      search_t s = {cur + y * width + x, ref + (y + PAD) * stride + x + PAD, width, stride, lambda,
                    x ? mv[-2] : 0, x ? mv[-1] : 0, 0, 0, 1 << 30};
      try_vector(&s, 0, 0);
      try_vector(&s, s.pred_x, s.pred_y);
      int cx, cy, steps = 8;
      do {
        cx = s.best_x, cy = s.best_y;
        for (int i = 0; i < 6; i++) try_vector(&s, cx + hexagon[i][0], cy + hexagon[i][1]);
      } while ((cx != s.best_x || cy != s.best_y) && --steps);
      cx = s.best_x, cy = s.best_y;
      for (int i = 0; i < 4; i++) try_vector(&s, cx + diamond[i][0], cy + diamond[i][1]);
      mv[0] = s.best_x;
      mv[1] = s.best_y;
      *costs++ = s.best_cost;
    }
  }
}
