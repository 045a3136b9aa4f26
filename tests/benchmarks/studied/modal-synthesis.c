// Modal synthesis of a struck object: a force drives a bank of decaying resonators, whose outputs are mixed.
// sizes: modes=120 samples=12000
// arguments: modes, samples, doubles_in(modes, -1.9, 1.9), doubles_in(modes, 0.98, 0.999), doubles_in(modes, 0.001, 0.02), doubles(modes), doubles(modes), floats_in(samples, -1, 1), floats(samples)
typedef struct {
  int modes;
  const double *feedback, *damping, *gain;
  double *last, *before_last;
} body;

static double tick(body *b, double force) {
  double sum = 0;
  for (int m = 0; m < b->modes; m++) {
    double y = b->gain[m] * force + b->feedback[m] * b->last[m] - b->damping[m] * b->before_last[m];
    b->before_last[m] = b->last[m];
    b->last[m] = y;
    sum += y;
  }
  return sum;
}

void kernel(int modes, int samples, const double *feedback, const double *damping, const double *gain, double *last,
            double *before_last, const float *force, float *out) {
  body b = {modes, feedback, damping, gain, last, before_last};
  for (int n = 0; n < samples; n++) out[n] = (float)tick(&b, force[n]);
}
