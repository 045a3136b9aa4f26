// Turns left and right samples into their mean and difference.
// sizes: n=2000
// arguments: n, shorts(2 * n, -16000, 16000), shorts(2 * n, 0, 0)
void kernel(int n, const short *restrict in, short *restrict out) {
  for (int i = 0; i < 2 * n; i += 2) {
    out[i] = (in[i] + in[i + 1]) >> 1;
    out[i + 1] = in[i] - in[i + 1];
  }
}
