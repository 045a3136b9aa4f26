// Adds a second tensor of 8-bit activations to a first, with its own zero point and scale, and clamps the sum.
// sizes: pixels=37632 channels=96
// arguments: pixels, channels, bytes(pixels * channels, 256), bytes(pixels * channels, 256), bytes(pixels * channels, 0), ints(3, -20, 20), ints(2, 400000, 900000), 20, -100, 127
#include <stddef.h>
#include <stdint.h>

struct zero_points { int32_t first, second, sum; };
struct multipliers { int32_t first, second; };

static void add_row(size_t count, const int8_t *a, const int8_t *b, int8_t *out, const struct zero_points *zero,
                    const struct multipliers *scale, int shift, int low, int high) {
  int32_t rounding = 1 << (shift - 1);
  while (count--) {
    int32_t sum = (*a++ - zero->first) * scale->first + (*b++ - zero->second) * scale->second;
    int32_t value = ((sum + rounding) >> shift) + zero->sum;
    if (value < low) value = low;
    if (value > high) value = high;
    *out++ = (int8_t)value;
  }
}

void kernel(int pixels, int channels, const int8_t *a, const int8_t *b, int8_t *out, const struct zero_points *zero,
            const struct multipliers *scale, int shift, int low, int high) {
  for (int p = 0; p < pixels; p++) {
    size_t at = (size_t)p * channels;
    add_row(channels, a + at, b + at, out + at, zero, scale, shift, low, high);
  }
}
