// A padded 3 by 3 depthwise convolution, with the channels last.
// sizes: size=112 channels=64
// arguments: size, channels, floats(size * size * channels), floats(9 * channels), floats(size * size * channels)
void kernel(int size, int channels, const float *in, const float *filter, float *out) {
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++)
      for (int c = 0; c < channels; c++) {
        float total = 0;
        for (int fy = 0; fy < 3; fy++)
          for (int fx = 0; fx < 3; fx++) {
            int iy = y + fy - 1, ix = x + fx - 1;
            if (iy >= 0 && iy < size && ix >= 0 && ix < size)
              total += in[(iy * size + ix) * channels + c] * filter[(fy * 3 + fx) * channels + c];
          }
        out[(y * size + x) * channels + c] = total > 0 ? total : 0;
      }
}
