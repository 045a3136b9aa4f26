// Quotients and remainders by constants.
// sizes: n=2000
// arguments: n, ints(n, -100000, 100000), zeros(n), zeros(n)
void kernel(int n, const int *restrict seconds, int *restrict hours, int *restrict minutes) {
  for (int i = 0; i < n; i++) {
    hours[i] = seconds[i] / 3600;
    minutes[i] = seconds[i] / 60 % 60;
  }
}
