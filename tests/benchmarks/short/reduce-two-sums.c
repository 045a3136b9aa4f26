// Sums gains and losses apart.
// sizes: n=4000
// arguments: n, ints(n, -1000, 1000), zeros(2)
void kernel(unsigned n, const int *change, int *out) {
  int gains = 0, losses = 0;
  for (unsigned i = 0; i < n; i++) {
    if (change[i] > 0) gains += change[i];
    else losses -= change[i];
  }
  out[0] = gains;
  out[1] = losses;
}
