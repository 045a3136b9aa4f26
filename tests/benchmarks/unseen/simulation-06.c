// Monte Carlo price of an Asian call under Heston's stochastic volatility, with its standard error.
// sizes: paths=2048 steps=64
// arguments: paths, steps, longs(paths, 1, 4000000000000000), 100.0, 102.0, 0.02, 1.0, doubles(paths), doubles(2)
#include <math.h>
#include <stdint.h>

static const double kappa = 2.0, theta = 0.06, vol_of_vol = 0.2, rho = -0.6;

static inline uint64_t next_random(uint64_t *state) {
  uint64_t x = *state;
  x ^= x << 13;
  x ^= x >> 7;
  x ^= x << 17;
  return *state = x;
}

// The sum of four uniform numbers, scaled to unit variance, is enough for a weak Euler scheme.
static inline double next_shock(uint64_t *state) {
  uint64_t r = next_random(state);
  int sum = (int)((r & 0xffff) + (r >> 16 & 0xffff) + (r >> 32 & 0xffff) + (r >> 48));
  return (sum - 131070) * (1.7320508075688772 / 65536);
}

void kernel(int paths, int steps, const uint64_t *seeds, double spot, double strike, double rate, double expiry,
            double *payoffs, double *result) {
  const double dt = expiry / steps, orthogonal = sqrt(1.0 - rho * rho), discount = exp(-rate * expiry);
  double sum = 0.0, squares = 0.0;
  for (int p = 0; p < paths; p++) {
    uint64_t state = seeds[p];
    double s = spot, v = theta, average = 0.0;
    for (int t = 0; t < steps; t++) {
      double z1 = next_shock(&state);
      double z2 = rho * z1 + orthogonal * next_shock(&state);
      double positive = fmax(v, 0.0), diffusion = sqrt(positive * dt);
      s *= exp((rate - 0.5 * positive) * dt + diffusion * z1);
      v += kappa * (theta - positive) * dt + vol_of_vol * diffusion * z2;
      average += s;
    }
    payoffs[p] = discount * fmax(average / steps - strike, 0.0);
    sum += payoffs[p];
    squares += payoffs[p] * payoffs[p];
  }
  result[0] = sum / paths;
  result[1] = sqrt((squares / paths - result[0] * result[0]) / (paths - 1));
}
