// A quantized dense layer on a batch of eight.
// sizes: rows=1024 cols=1024
// arguments: rows, cols, bytes(rows * cols, 256), bytes(8 * cols, 256), ints(rows, -99, 99), zeros(8 * rows)
void kernel(int rows, int cols, const signed char *weights, const signed char *x, const int *bias, int *y) {
  for (int b = 0; b < 8; b++)
    for (int r = 0; r < rows; r++) {
      int acc = bias[r];
      for (int c = 0; c < cols; c++) acc += weights[r * cols + c] * x[b * cols + c];
      y[b * rows + r] = acc;
    }
}
