// Reads what it wrote a delay ago.
// sizes: n=4000
// arguments: n, 100, floats(n), floats(n)
void kernel(int n, int delay, const float *restrict in, float *restrict out) {
  for (int i = delay; i < n; i++)
    out[i] = in[i] + 0.5f * out[i - delay];
}
