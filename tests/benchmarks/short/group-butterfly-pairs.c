// Sums and differences of neighbors.
// sizes: n=1500
// arguments: n, floats(2 * n), floats(2 * n)
void kernel(int n, const float *in, float *out) {
  for (int i = 0; i < n; i++) {
    float a = in[2 * i], b = in[2 * i + 1];
    out[2 * i] = a + b;
    out[2 * i + 1] = a - b;
  }
}
