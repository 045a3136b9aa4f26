// A product with weights that are quantized in groups of 32.
// sizes: rows=2048 cols=2048
// arguments: rows, cols, bytes(rows * cols, 256), floats(rows * cols / 32), bytes(cols, 128), floats(cols / 32), floats(rows)
void kernel(int rows, int cols, const signed char *w, const float *w_scale, const signed char *x, const float *x_scale, float *out) {
  for (int i = 0; i < rows; i++) {
    float value = 0;
    int start = i * cols;
    for (int j = 0; j <= cols - 32; j += 32) {
      int dot = 0;
      for (int k = 0; k < 32; k++) dot += x[j + k] * w[start + j + k];
      value += dot * w_scale[(start + j) / 32] * x_scale[j / 32];
    }
    out[i] = value;
  }
}
