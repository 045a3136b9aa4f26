// The output is one of the inputs.
// sizes: n=3000
// arguments: n, floats(n), floats(n), inside(0)
void kernel(int n, const float *a, const float *b, float *sum) {
  for (int i = 0; i < n; i++)
    sum[i] = a[i] + b[i];
}
