// A counter that returns to 0.
// sizes: n=4000
// arguments: n, 48, floats(48), floats(n), floats(n)
void kernel(int n, int period, const float *wave, const float *in, float *restrict out) {
  int phase = 0;
  for (int i = 0; i < n; i++) {
    out[i] = in[i] * wave[phase];
    if (++phase == period) phase = 0;
  }
}
