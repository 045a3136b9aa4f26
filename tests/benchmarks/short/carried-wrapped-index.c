// The edges of a polygon, whose first starts at the last corner.
// sizes: n=2000
// arguments: n, floats(n), floats(n), floats(n)
void kernel(int n, const float *x, const float *y, float *restrict area) {
  for (int i = 0, j = n - 1; i < n; j = i++)
    area[i] = (x[j] + x[i]) * (y[j] - y[i]);
}
