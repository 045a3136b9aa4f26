// The largest score of those that are not masked.
// sizes: n=4000
// arguments: n, ints(n, 0, 1000000), bytes(n, 2), zeros(1)
void kernel(int n, const int *score, const unsigned char *masked, int *result) {
  int best = -1;
  for (int i = 0; i < n; i++)
    if (!masked[i] && score[i] > best)
      best = score[i];
  *result = best;
}
