// Sharpens an 8-bit image by a separable blur and a clamped difference.
// sizes: h=3000 w=4000
// arguments: h, w, bytes(h * w, 256), zeros(h * w), zeros(h * w), bytes(h * w, 256)
void kernel(int h, int w, const unsigned char *in, int *across, int *blurred, unsigned char *out) {
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++)
      across[y * w + x] = in[y * w + x - 1] + 2 * in[y * w + x] + in[y * w + x + 1];
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      blurred[y * w + x] =
          (across[(y - 1) * w + x] + 2 * across[y * w + x] + across[(y + 1) * w + x]) / 16;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      int value = 2 * in[y * w + x] - blurred[y * w + x];
      out[y * w + x] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
}
