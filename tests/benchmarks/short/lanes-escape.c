// Iterates each point until it escapes.
// sizes: n=1000
// arguments: n, floats_in(n, 0.5, 0.95), zeros(n)
void kernel(int n, const float *rate, int *steps) {
  for (int i = 0; i < n; i++) {
    float x = 1.01f;
    int k = 0;
    while (k < 64 && x < 1000) {
      x = x * (1 + rate[i]);
      k++;
    }
    steps[i] = k;
  }
}
