// Low-pass filters a signal and keeps every fourth sample.
// sizes: n=200000 taps=64
// arguments: n, taps, floats(4 * n + taps), floats(taps), floats(n)
void kernel(int n, int taps, const float *in, const float *filter, float *out) {
  while (n-- > 0) {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += filter[k] * in[k];
    *out++ = sum;
    in += 4;
  }
}
