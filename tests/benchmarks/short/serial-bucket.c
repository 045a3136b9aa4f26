// A level that is clamped after each step.
// sizes: n=3000
// arguments: n, ints(n, -30, 30), zeros(n), 100
void kernel(int n, const int *flow, int *levels, int capacity) {
  int level = 0;
  for (int i = 0; i < n; i++) {
    level += flow[i];
    if (level < 0) level = 0;
    else if (level > capacity) level = capacity;
    levels[i] = level;
  }
}
