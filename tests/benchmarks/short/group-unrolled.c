// A body that is unrolled four times by hand.
// sizes: n=3000
// arguments: n, 0.5f, floats(n), floats(n)
void kernel(int n, float alpha, const float *x, float *y) {
  int i;
  for (i = 0; i + 3 < n; i += 4) {
    y[i] += alpha * x[i];
    y[i + 1] += alpha * x[i + 1];
    y[i + 2] += alpha * x[i + 2];
    y[i + 3] += alpha * x[i + 3];
  }
  for (; i < n; i++)
    y[i] += alpha * x[i];
}
