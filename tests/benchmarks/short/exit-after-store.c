// Scales values up to the first negative one.
// sizes: n=3000
// arguments: n, planted(floats(n), n - 2, -1), floats(n)
void kernel(int n, const float *restrict in, float *restrict out) {
  for (int i = 0; i < n; i++) {
    if (in[i] < 0) break;
    out[i] = 3 * in[i];
  }
}
