// Lays the 3 by 3 patches of a padded image out as the columns of a matrix.
// sizes: channels=32 h=112 w=112
// arguments: channels, h, w, 3, 1, floats(channels * h * w), floats(channels * 9 * h * w)
void kernel(int channels, int h, int w, int size, int pad, const float *image, float *columns) {
  for (int c = 0; c < channels; c++)
    for (int ky = 0; ky < size; ky++)
      for (int kx = 0; kx < size; kx++)
        for (int y = 0; y < h; y++)
          for (int x = 0; x < w; x++) {
            int row = y + ky - pad, column = x + kx - pad;
            int inside = row >= 0 && row < h && column >= 0 && column < w;
            *columns++ = inside ? image[(c * h + row) * w + column] : 0;
          }
}
