// A filter on 16-bit samples, with saturation.
// sizes: n=200000 taps=64
// arguments: n, taps, shorts(n + taps, -9000, 9000), shorts(taps, -3000, 3000), shorts(n, 0, 0)
void kernel(int n, int taps, const short *in, const short *coefficients, short *out) {
  for (int i = 0; i < n; i++) {
    int acc = 1 << 14;
    const short *sample = in + i, *coefficient = coefficients;
    for (int k = 0; k < taps; k++) acc += *coefficient++ * *sample++;
    acc >>= 15;
    if (acc > 32767) acc = 32767;
    else if (acc < -32768) acc = -32768;
    out[i] = acc;
  }
}
