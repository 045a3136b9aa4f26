// Black-Scholes prices, deltas and vegas of a book of European calls and puts.
// sizes: options=30000
// arguments: options, doubles_in(options, 80, 120), doubles_in(options, 70, 130), doubles_in(options, 0.25, 3), doubles_in(options, 0.15, 0.6), bytes(options, 2), 0.03, doubles(options), doubles(options), doubles(options)
#include <math.h>
#include <stdint.h>

#define INV_SQRT_2PI 0.3989422804014327

static inline double normal_pdf(double x) { return INV_SQRT_2PI * exp(-0.5 * x * x); }

static double normal_cdf(double x) {
  double t = 1.0 / (1.0 + 0.2316419 * fabs(x));
  double poly = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  double tail = normal_pdf(x) * poly;
  return x < 0.0 ? tail : 1.0 - tail;
}

void kernel(int n, const double *spot, const double *strike, const double *expiry, const double *volatility,
            const uint8_t *is_put, double rate, double *price, double *delta, double *vega) {
  for (int i = 0; i < n; i++) {
    double root = sqrt(expiry[i]), deviation = volatility[i] * root;
    double d1 = (log(spot[i] / strike[i]) + rate * expiry[i]) / deviation + 0.5 * deviation;
    double n1 = normal_cdf(d1), n2 = normal_cdf(d1 - deviation);
    double discounted = strike[i] * exp(-rate * expiry[i]);
    if (is_put[i]) {
      price[i] = discounted * (1.0 - n2) - spot[i] * (1.0 - n1);
      delta[i] = n1 - 1.0;
    } else {
      price[i] = spot[i] * n1 - discounted * n2;
      delta[i] = n1;
    }
    vega[i] = spot[i] * root * normal_pdf(d1);
  }
}
