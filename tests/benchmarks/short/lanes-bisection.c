// A binary search for each key.
// sizes: n=1000 m=500
// arguments: n, m, ints(n, 0, 4 * m), offsets(m, 1, 8), zeros(n)
void kernel(int n, int m, const int *keys, const int *sorted, int *restrict place) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = m;
    while (low < high) {
      int middle = (low + high) >> 1;
      if (sorted[middle] < keys[i]) low = middle + 1;
      else high = middle;
    }
    place[i] = low;
  }
}
