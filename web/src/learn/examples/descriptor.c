struct image {
  int rows, columns;
  float *pixels;
};

void brighten(struct image *im, float gain) {
  for (int y = 0; y < im->rows; y++)
    for (int x = 0; x < im->columns; x++)
      im->pixels[y * im->columns + x] *= gain;
}
