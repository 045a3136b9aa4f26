// Accumulators to bytes, with a multiplier for each channel.
// sizes: n=8000 channels=256
// arguments: n, channels, ints(n * channels, -30000, 30000), ints(channels, 100, 900), bytes(n * channels, 1)
#define CLAMP(v, low, high) ((v) < (low) ? (low) : (v) > (high) ? (high) : (v))

void kernel(int n, int channels, const int *acc, const int *multiplier, signed char *out) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < channels; c++) {
      int scaled = (*acc++ * multiplier[c] + (1 << 15)) >> 16;
      *out++ = CLAMP(scaled - 3, -128, 127);
    }
}
