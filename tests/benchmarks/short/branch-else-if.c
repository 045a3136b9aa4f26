// A function in three pieces.
// sizes: n=4000
// arguments: n, floats_in(n, -2, 2), floats(n)
void kernel(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    if (x[i] < -1) y[i] = -2.0f / 3;
    else if (x[i] > 1) y[i] = 2.0f / 3;
    else y[i] = x[i] - x[i] * x[i] * x[i] * (1.0f / 3);
  }
}
