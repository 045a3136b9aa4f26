// Two pointers into one array, too close for vectors.
// sizes: n=3000
// arguments: n, ints(n + 2, 0, 1000), inside(2)
void kernel(int n, const unsigned *from, unsigned *to) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] * 3 + 1;
}
