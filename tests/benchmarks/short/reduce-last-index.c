// The last place of a negative number.
// sizes: n=4000
// arguments: n, floats_in(n, -0.1, 1), zeros(1)
void kernel(int n, const float *a, int *result) {
  int last = -1;
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      last = i;
  *result = last;
}
