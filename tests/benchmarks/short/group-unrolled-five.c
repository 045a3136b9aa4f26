// A body that is unrolled five times, with moving pointers.
// sizes: n=600
// arguments: n, ints(5 * n, 0, 1000), zeros(5 * n)
void kernel(int groups, const int *restrict in, int *restrict out) {
  while (groups--) {
    *out++ = *in++ * 7 + 1;
    *out++ = *in++ * 7 + 1;
    *out++ = *in++ * 7 + 1;
    *out++ = *in++ * 7 + 1;
    *out++ = *in++ * 7 + 1;
  }
}
