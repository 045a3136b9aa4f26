// Gathers the normal equations from which an encoder derives a restoration filter for a decoded tile.
// sizes: width=128 height=96 window=5
// arguments: window, bytes((width + window) * (height + window), 256), width + window, bytes(width * height, 256), width, height, 127, longs(window * window, 0, 0), longs(window * window * window * window, 0, 0)
#include <stdint.h>

#define MAX_WINDOW 7

void kernel(int window, const uint8_t *decoded, int stride, const uint8_t *source, int width, int height,
            int mean, int64_t *cross, int64_t *covariance) {
  int taps = window * window;
  int16_t patch[MAX_WINDOW * MAX_WINDOW];
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int target = source[y * width + x] - mean, count = 0;
      for (int dy = 0; dy < window; dy++)
        for (int dx = 0; dx < window; dx++) patch[count++] = decoded[(y + dy) * stride + x + dx] - mean;
      for (int i = 0; i < taps; i++) {
        cross[i] += patch[i] * target;
        for (int j = i; j < taps; j++) covariance[i * taps + j] += patch[i] * patch[j];
      }
    }
  for (int i = 0; i < taps; i++)
    for (int j = i + 1; j < taps; j++) covariance[j * taps + i] = covariance[i * taps + j];
}
