// Prices American puts by rolling a binomial tree back.
// sizes: options=40 n=1500
// arguments: options, n, doubles_in(options, 80, 120), doubles_in(2 * n + 1, 50, 150), doubles(n + 1), doubles(options)
void kernel(int options, int n, const double *strike, const double *spot, double *value,
            double *price) {
  for (int o = 0; o < options; o++) {
    for (int i = 0; i <= n; i++) value[i] = strike[o] > spot[2 * i] ? strike[o] - spot[2 * i] : 0;
    for (int level = n - 1; level >= 0; level--)
      for (int i = 0; i <= level; i++) {
        double hold = 0.4999 * value[i] + 0.4998 * value[i + 1];
        double exercise = strike[o] - spot[2 * i + n - level];
        value[i] = hold > exercise ? hold : exercise;
      }
    price[o] = value[0];
  }
}
