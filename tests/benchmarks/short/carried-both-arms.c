// An index that advances equally on both arms.
// sizes: n=2000
// arguments: n, floats_in(n, -1, 1), floats(2 * n)
void kernel(int n, const float *restrict in, float *restrict out) {
  int j = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] >= 0) {
      out[j++] = in[i];
      out[j++] = 0;
    } else {
      out[j++] = 0;
      out[j++] = -in[i];
    }
  }
}
