// Repeats the last valid value.
// sizes: n=4000
// arguments: n, ints(n, -500, 1000), zeros(n)
void kernel(int n, const int *in, int *out) {
  int held = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] >= 0) held = in[i];
    out[i] = held;
  }
}
