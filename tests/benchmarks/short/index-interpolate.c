// Interpolates in a table at computed places.
// sizes: n=2000
// arguments: n, floats_in(n, 0, 255), floats(257), floats(n)
void kernel(int n, const float *x, const float *table, float *restrict y) {
  for (int i = 0; i < n; i++) {
    int cell = (int)x[i];
    float fraction = x[i] - cell;
    y[i] = table[cell] + fraction * (table[cell + 1] - table[cell]);
  }
}
