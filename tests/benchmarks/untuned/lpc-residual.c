// The residual of a lossless audio coder's predictor.
// sizes: n=500000
// arguments: n, 8, ints(n, -30000, 30000), ints(8, -500, 500), zeros(n)
void kernel(int n, int order, const int *data, const int *coefficients, int *residual) {
  for (int i = order; i < n; i++) {
    int sum = 0;
    for (int j = 0; j < order; j++) sum += coefficients[j] * data[i - j - 1];
    residual[i] = data[i] - (sum >> 9);
  }
}
