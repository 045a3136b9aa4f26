// Tries three predictors on each row of an image, as a PNG encoder does, and keeps the cheapest.
// sizes: length=900 height=12
// arguments: bytes(length * height, 256), length, height, 3, bytes(length, 0), bytes((length + 1) * height, 0)
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum filter { LEFT = 1, UP, AVERAGE };

static size_t apply(enum filter filter, const uint8_t *row, const uint8_t *prior, size_t length,
                    size_t pixel_bytes, uint8_t *out) {
  size_t cost = 0;
  for (size_t i = 0; i < length; i++) {
    int left = i >= pixel_bytes ? row[i - pixel_bytes] : 0, guess;
    switch (filter) {
      case LEFT: guess = left; break;
      case UP: guess = prior[i]; break;
      default: guess = (left + prior[i]) / 2; break;
    }
    unsigned v = out[i] = (uint8_t)(row[i] - guess);
    cost += v < 128 ? v : 256 - v;
  }
  return cost;
}

void kernel(const uint8_t *image, size_t length, size_t height, size_t pixel_bytes, uint8_t *trial, uint8_t *out) {
  for (size_t y = 1; y < height; y++, out += length + 1) {
    size_t least = SIZE_MAX;
    for (enum filter filter = LEFT; filter <= AVERAGE; filter++) {
      size_t cost = apply(filter, image + y * length, image + (y - 1) * length, length, pixel_bytes, trial);
      if (cost < least) {
        least = cost;
        out[0] = filter;
        memcpy(out + 1, trial, length);
      }
    }
  }
}
