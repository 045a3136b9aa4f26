// Advances the membrane voltages and ion gates of nerve cells, by the Hodgkin-Huxley equations.
// sizes: cells=5000 steps=6
// arguments: cells, steps, 0.01, doubles_in(cells, -80, -60), doubles_in(cells, 0.02, 0.1), doubles_in(cells, 0.5, 0.7), doubles_in(cells, 0.25, 0.4), doubles_in(cells, 0, 10)
#include <math.h>

static inline double ramp(double x) { return fabs(x) < 1e-6 ? 1 + x / 2 : x / (1 - exp(-x)); }

static inline double relax(double gate, double opening, double closing, double dt) {
  return (gate + dt * opening) / (1 + dt * (opening + closing));
}

void kernel(int cells, int steps, double dt, double *voltage, double *m, double *h, double *n, const double *stimulus) {
  for (int step = 0; step < steps; step++)
    for (int i = 0; i < cells; i++) {
      double v = voltage[i];
      m[i] = relax(m[i], ramp((v + 40) / 10), 4 * exp(-(v + 65) / 18), dt);
      h[i] = relax(h[i], 0.07 * exp(-(v + 65) / 20), 1 / (1 + exp(-(v + 35) / 10)), dt);
      n[i] = relax(n[i], 0.1 * ramp((v + 55) / 10), 0.125 * exp(-(v + 65) / 80), dt);
      double sodium = 120 * m[i] * m[i] * m[i] * h[i] * (v - 50);
      double potassium = 36 * n[i] * n[i] * n[i] * n[i] * (v + 77);
      voltage[i] = v + dt * (stimulus[i] - sodium - potassium - 0.3 * (v + 54.4));
    }
}
