// Packed RGB to planar luma.
// sizes: n=2000000
// arguments: n, bytes(3 * n, 256), bytes(n, 1)
void kernel(int n, const unsigned char *rgb, unsigned char *luma) {
  for (int i = 0; i < n; i++) {
    luma[i] = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128) >> 8;
    rgb += 3;
  }
}
