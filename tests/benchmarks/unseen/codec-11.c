// Forward reversible 5/3 wavelet transform of an image tile, over several levels.
// sizes: width=1280 height=1024
// arguments: shorts(width * height, 0, 4096), 12, zeros(width * height), zeros(width * height), width, height, 4
#include <stddef.h>
#include <stdint.h>

// Lifts whole rows: the low band goes to the top half of `dst`, the high band to the bottom half.
static void lift_vertical(int32_t *dst, const int32_t *src, int w, int h, size_t stride) {
  int half = h / 2;
  for (int y = 0; y < half; y++) {
    const int32_t *even = src + 2 * y * stride, *odd = even + stride;
    const int32_t *next = y + 1 < half ? odd + stride : even;
    int32_t *lo = dst + y * stride, *hi = dst + (half + y) * stride;
    const int32_t *previous = y ? hi - stride : hi;
    for (int x = 0; x < w; x++) hi[x] = odd[x] - ((even[x] + next[x]) >> 1);
    for (int x = 0; x < w; x++) lo[x] = even[x] + ((previous[x] + hi[x] + 2) >> 2);
  }
}

static void lift_horizontal(int32_t *dst, const int32_t *src, int w) {
  int half = w / 2, i;
  int32_t *hi = dst + half;
  for (i = 0; i < half - 1; i++) hi[i] = src[2 * i + 1] - ((src[2 * i] + src[2 * i + 2]) >> 1);
  hi[i] = src[2 * i + 1] - src[2 * i];
  dst[0] = src[0] + ((2 * hi[0] + 2) >> 2);
  for (i = 1; i < half; i++) dst[i] = src[2 * i] + ((hi[i - 1] + hi[i] + 2) >> 2);
}

void kernel(const uint16_t *samples, int depth, int32_t *tile, int32_t *tmp, int width, int height, int levels) {
  size_t area = (size_t)width * height;
  for (size_t i = 0; i < area; i++) tile[i] = samples[i] - (1 << (depth - 1));
  for (int level = 0; level < levels; level++) {
    int w = width >> level, h = height >> level;
    lift_vertical(tmp, tile, w, h, width);
    for (int y = 0; y < h; y++) lift_horizontal(tile + (size_t)y * width, tmp + (size_t)y * width, w);
  }
}
