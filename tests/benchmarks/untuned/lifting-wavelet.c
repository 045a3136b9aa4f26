// One level of the reversible 5/3 wavelet, down the columns of a tile.
// sizes: h=1024 w=1024
// arguments: h, w, ints(h * w, -128, 128)
void kernel(int h, int w, int *tile) {
  for (int x = 0; x < w; x++) {
    int *a = tile + x;
    for (int y = 1; y + 1 < h; y += 2) a[y * w] -= (a[(y - 1) * w] + a[(y + 1) * w]) >> 1;
    for (int y = 2; y + 1 < h; y += 2) a[y * w] += (a[(y - 1) * w] + a[(y + 1) * w] + 2) >> 2;
  }
}
