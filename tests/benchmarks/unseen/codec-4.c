// The structural similarity of two pictures, over 8x8 windows that overlap by half.
// sizes: width=1920 height=1080
// arguments: bytes_in(width * height, 90, 130), bytes_in(width * height, 95, 135), width, width / 4, height / 4, zeros(2 * width), floats(height / 4 - 1)
#include <stdint.h>

struct moments { int a, b, squares, products; };

static struct moments measure(const uint8_t *a, const uint8_t *b, int stride) {
  struct moments m = {0, 0, 0, 0};
  for (int y = 0; y < 4; y++, a += stride, b += stride)
    for (int x = 0; x < 4; x++) {
      m.a += a[x];
      m.b += b[x];
      m.squares += a[x] * a[x] + b[x] * b[x];
      m.products += a[x] * b[x];
    }
  return m;
}

static float similarity(const struct moments *up, const struct moments *low) {
  int a = up[0].a + up[1].a + low[0].a + low[1].a;
  int b = up[0].b + up[1].b + low[0].b + low[1].b;
  int variance = 64 * (up[0].squares + up[1].squares + low[0].squares + low[1].squares) - a * a - b * b;
  int covariance = 64 * (up[0].products + up[1].products + low[0].products + low[1].products) - a * b;
  float brightness = (float)(2 * a * b + 26634) / (float)(a * a + b * b + 26634);
  return brightness * (float)(2 * covariance + 239708) / (float)(variance + 239708);
}

void kernel(const uint8_t *a, const uint8_t *b, int stride, int across, int down, struct moments *rows,
            float *score) {
  for (int y = 0; y < down; y++) {
    struct moments *current = rows + (y & 1) * across, *previous = rows + (~y & 1) * across;
    for (int x = 0; x < across; x++)
      current[x] = measure(a + 4 * (y * stride + x), b + 4 * (y * stride + x), stride);
    if (y == 0) continue;
    float sum = 0;
    for (int x = 0; x < across - 1; x++) sum += similarity(previous + x, current + x);
    score[y - 1] = sum / (across - 1);
  }
}
