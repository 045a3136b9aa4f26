// A flat image convolved with a filter whose size is a parameter.
// sizes: h=1500 w=2000 k=9
// arguments: h, w, k, doubles(h * w), doubles(k * k), doubles(h * w)
void kernel(int h, int w, int k, const double *in, const double *filter, double *out) {
  for (int y = 0; y <= h - k; y++)
    for (int x = 0; x <= w - k; x++) {
      double sum = 0;
      for (int i = 0; i < k; i++)
        for (int j = 0; j < k; j++)
          sum += in[(y + i) * w + x + j] * filter[i * k + j];
      out[y * w + x] = sum;
    }
}
