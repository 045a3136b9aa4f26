// Keeps the positive elements.
// sizes: n=4000
// arguments: n, ints(n, -100, 100), zeros(n), zeros(1)
void kernel(int n, const int *restrict in, int *restrict out, int *count) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  *count = kept;
}
