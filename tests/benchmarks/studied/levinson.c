// The Levinson-Durbin recursion: each frame's predictor and reflection coefficients, from its correlations.
// sizes: frames=3000 order=24
// arguments: frames, order, doubles(frames), doubles_in(frames * order, -0.02, 0.02), doubles(frames * order), doubles(frames * order), doubles(frames)
static double solve(int order, double power, const double *lags, double *predictor, double *reflection) {
  double error = power;
  for (int i = 0; i < order; i++) {
    double sum = lags[i];
    for (int j = 0; j < i; j++) sum -= predictor[j] * lags[i - 1 - j];
    double k = sum / error;
    reflection[i] = predictor[i] = k;
    for (int j = 0; j < (i + 1) / 2; j++) {
      double low = predictor[j], high = predictor[i - 1 - j];
      predictor[j] = low - k * high;
      predictor[i - 1 - j] = high - k * low;
    }
    error *= 1 - k * k;
  }
  return error;
}

void kernel(int frames, int order, const double *power, const double *lags, double *predictors, double *reflections,
            double *errors) {
  for (int f = 0; f < frames; f++)
    errors[f] = solve(order, 1 + power[f], lags + f * order, predictors + f * order, reflections + f * order);
}
