// A filter with one pole.
// sizes: n=2000
// arguments: n, floats(n), floats(n), 0.1f
void kernel(int n, const float *in, float *out, float rate) {
  float state = 0;
  for (int i = 0; i < n; i++)
    out[i] = state += rate * (in[i] - state);
}
