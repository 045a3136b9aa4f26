// A recurrence at a distance of four.
// sizes: n=3000
// arguments: n, floats(n), floats(n)
void kernel(int n, const float *restrict in, float *restrict out) {
  for (int i = 4; i < n; i++)
    out[i] = 0.75f * out[i - 4] + in[i];
}
