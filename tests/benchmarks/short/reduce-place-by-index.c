// The last place of the largest short, with only the place kept.
// sizes: n=6000
// arguments: n, shorts(n, -900, 900), zeros(1)
void kernel(int n, const short *a, int *result) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (a[i] >= a[best])
      best = i;
  *result = best;
}
