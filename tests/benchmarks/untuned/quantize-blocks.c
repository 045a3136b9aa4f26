// Quantizes blocks of 64 coefficients by their signs, and counts those that are left.
// sizes: n=30000
// arguments: n, shorts(64 * n, -900, 900), shorts(64, 200, 4000), zeros(n)
void kernel(int n, short *coef, const short *scale, int *nonzero) {
  for (int b = 0; b < n; b++, coef += 64) {
    int count = 0;
    for (int i = 0; i < 64; i++) {
      if (coef[i] > 0) coef[i] = (coef[i] + 10) * scale[i] >> 16;
      else coef[i] = -((10 - coef[i]) * scale[i] >> 16);
      count += coef[i] != 0;
    }
    nonzero[b] = count;
  }
}
