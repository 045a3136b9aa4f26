void histogram(int n, unsigned char pixel[n], int bins[256]) {
  for (int i = 0; i < n; i++)
    bins[pixel[i]] += 1;
}
