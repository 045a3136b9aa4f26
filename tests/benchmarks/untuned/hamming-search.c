// The nearest of many binary descriptors.
// sizes: n=1500
// arguments: n, ints(8 * n, 0, 2000000000), zeros(n)
void kernel(int n, const unsigned *descriptors, int *distances) {
  for (int i = 0; i < n; i++) {
    int least = 256;
    for (int j = 0; j < i; j++) {
      int bits = 0;
      for (int k = 0; k < 8; k++) bits += __builtin_popcount(descriptors[8 * i + k] ^ descriptors[8 * j + k]);
      if (bits < least) least = bits;
    }
    distances[i] = least;
  }
}
