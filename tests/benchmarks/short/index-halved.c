// Uses each element twice.
// sizes: n=4000
// arguments: n, shorts(n / 2 + 1, -999, 999), shorts(n, -999, 999), shorts(n, 0, 0)
void kernel(int n, const short *coarse, const short *detail, short *fine) {
  for (int i = 0; i < n; i++)
    fine[i] = coarse[i / 2] + detail[i];
}
