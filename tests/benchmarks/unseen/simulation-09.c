// Prices an American put under local volatility by Crank-Nicolson steps with a tridiagonal solver.
// sizes: nodes=512 steps=250
// arguments: nodes, steps, doubles_in(nodes * steps, 0.18, 0.3), 100.0, 0.04, 1.0, doubles(5 * nodes), doubles(nodes)
#include <math.h>

// Overwrites `diag` and `rhs`.
static void solve_tridiagonal(int n, const double *lower, double *diag, const double *upper, double *rhs, double *x) {
  for (int i = 1; i < n; i++) {
    double factor = lower[i] / diag[i - 1];
    diag[i] -= factor * upper[i - 1];
    rhs[i] -= factor * rhs[i - 1];
  }
  x[n - 1] = rhs[n - 1] / diag[n - 1];
  for (int i = n - 2; i >= 0; i--) x[i] = (rhs[i] - upper[i] * x[i + 1]) / diag[i];
}

void kernel(int n, int steps, const double *local_vol, double strike, double rate, double expiry, double *work,
            double *value) {
  double *lower = work, *diag = lower + n, *upper = diag + n, *rhs = upper + n, *payoff = rhs + n;
  const double dx = 2.0 / (n - 1), half_dt = 0.5 * expiry / steps;
  for (int i = 0; i < n; i++) value[i] = payoff[i] = fmax(strike * (1.0 - exp(i * dx - 1.0)), 1e-6);
  for (int t = steps - 1; t >= 0; t--) {
    const double *sigma = local_vol + t * n;
    for (int i = 1; i < n - 1; i++) {
      double variance = 0.5 * sigma[i] * sigma[i];
      double diffusion = variance / (dx * dx), drift = (rate - variance) / (2.0 * dx);
      double a = half_dt * (diffusion - drift), b = -half_dt * (2.0 * diffusion + rate);
      double c = half_dt * (diffusion + drift);
      lower[i] = -a;
      diag[i] = 1.0 - b;
      upper[i] = -c;
      rhs[i] = a * value[i - 1] + (1.0 + b) * value[i] + c * value[i + 1];
    }
    diag[0] = diag[n - 1] = 1.0;
    upper[0] = lower[n - 1] = 0.0;
    rhs[0] = payoff[0];
    rhs[n - 1] = payoff[n - 1];
    solve_tridiagonal(n, lower, diag, upper, rhs, value);
    for (int i = 0; i < n; i++)
      if (value[i] < payoff[i]) value[i] = payoff[i];
  }
}
