// A gain for each of three interleaved channels.
// sizes: n=3000
// arguments: n, floats(3), floats(n), floats(n)
void kernel(int n, const float *gain, const float *in, float *out) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * gain[i % 3];
}
