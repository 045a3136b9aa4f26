// Mixes two interleaved stereo streams with a gain for each side.
// sizes: n=1000000
// arguments: n, shorts(2 * n, -30000, 30000), shorts(2 * n, -30000, 30000), 200, 120
static short saturate(int v) {
  if (v > 32767) return 32767;
  if (v < -32768) return -32768;
  return v;
}

void kernel(int n, short *mix, const short *voice, int left, int right) {
  for (int i = 0; i < 2 * n; i += 2) {
    mix[i] = saturate(mix[i] + (voice[i] * left >> 8));
    mix[i + 1] = saturate(mix[i + 1] + (voice[i + 1] * right >> 8));
  }
}
