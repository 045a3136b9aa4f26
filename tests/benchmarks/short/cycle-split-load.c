// A cycle through a load that can be made first.
// sizes: n=2000
// arguments: n, floats(n + 1), floats(n), floats(n)
void kernel(int n, float *restrict level, const float *restrict source, float *restrict blend) {
  for (int i = 0; i < n; i++) {
    level[i] = source[i] * source[i];
    blend[i] = level[i] + level[i + 1];
  }
}
