// A long finite impulse response filter.
// sizes: n=1000000 taps=256
// arguments: n, taps, floats(n + taps), floats(taps), floats(n)
void kernel(int n, int taps, const float *signal, const float *response, float *out) {
  for (int i = 0; i < n; i++) {
    out[i] = 0;
    for (int k = 0; k < taps; k++)
      out[i] += response[k] * signal[i + taps - 1 - k];
  }
}
