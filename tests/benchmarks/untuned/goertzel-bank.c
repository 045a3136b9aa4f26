// The power of a signal at many frequencies, each by its own resonator.
// sizes: n=20000 tones=96
// arguments: n, tones, floats_in(n, -1, 1), doubles_in(tones, -1.9, 1.9), doubles(tones)
void kernel(int n, int tones, const float *samples, const double *coefficients, double *power) {
  for (int f = 0; f < tones; f++) {
    double c = coefficients[f], last = 0, before = 0;
    for (int i = 0; i < n; i++) {
      double now = samples[i] + c * last - before;
      before = last;
      last = now;
    }
    power[f] = last * last + before * before - c * last * before;
  }
}
