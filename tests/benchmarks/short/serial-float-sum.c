// A sum whose order is fixed, unless fast math is allowed.
// sizes: n=3000
// arguments: n, floats(n), floats(1)
void kernel(int n, const float *x, float *result) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i];
  *result = sum;
}
