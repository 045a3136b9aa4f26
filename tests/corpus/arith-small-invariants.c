// A version in narrow lanes runs only where an invariant fits them: each bound, and one beyond.
#include <stdint.h>
#include <stdio.h>

enum { N = 101 };
static int8_t x[N], w[N];
static uint8_t bytes[N], other[N];
static int16_t samples[N], scaled[N];
static uint16_t links[N], moved[N];

__attribute__((noinline)) unsigned kernel(int n, int k) {
  int sum = 0;
  unsigned hash = 0;
  for (int i = 0; i < n; i++) sum += (x[i] + k) * w[i];
  for (int i = 0; i < n; i++) other[i] = bytes[i] > k ? k : bytes[i];
  for (int i = 0; i < n; i++) scaled[i] = samples[i] * k >> 16;
  for (int i = 0; i < n; i++) moved[i] = links[i] >= (unsigned)k ? links[i] - (unsigned)k : 0;
  for (int i = 0; i < n; i++) sum += x[i] < k;
  for (int i = 0; i < n; i++) hash = hash * 31 + other[i] + 3 * scaled[i] + 5 * moved[i];
  return hash + sum;
}

int main(void) {
  static const int bounds[] = {-32768, -512, -128, 0, 127, 255, 512, 32767, 65534};
  for (int i = 0; i < N; i++) {
    x[i] = i * 37 - 128, w[i] = i * 91, bytes[i] = 255 - i * 53;
    samples[i] = i * 7919 - 32767, links[i] = 65535 - i * 6007;
  }
  for (int b = 0; b < 9; b++)
    for (int k = bounds[b] - 1; k <= bounds[b] + 2; k++) printf("%d %u\n", k, kernel(N, k));
}
