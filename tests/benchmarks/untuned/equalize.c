// Histogram equalization.
// sizes: n=2000000
// arguments: n, bytes(n, 200)
void kernel(int n, unsigned char *pixels) {
  int histogram[256] = {0};
  unsigned char map[256];
  for (int i = 0; i < n; i++) histogram[pixels[i]]++;
  long seen = 0;
  for (int v = 0; v < 256; v++) {
    seen += histogram[v];
    map[v] = seen * 255 / n;
  }
  for (int i = 0; i < n; i++) pixels[i] = map[pixels[i]];
}
