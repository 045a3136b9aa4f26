// A saturating difference of shorts.
// sizes: n=4000
// arguments: n, shorts(n, -32768, 32768), shorts(n, -32768, 32768), shorts(n, 0, 0)
void kernel(unsigned n, const short *a, const short *b, short *out) {
  for (unsigned i = 0; i < n; i++) {
    int difference = a[i] - b[i];
    if (difference < -32768) difference = -32768;
    if (difference > 32767) difference = 32767;
    out[i] = difference;
  }
}
