// The gradients of a dense layer for its input, its weights and its bias.
// sizes: batch=128 in=512 out=384
// arguments: batch, in, out, floats(batch * out), floats(batch * in), floats(out * in), floats(batch * in), floats(out * in), floats(out)
void kernel(int batch, int in, int out, const float *dy, const float *x, const float *w, float *dx,
            float *dw, float *db) {
  for (int b = 0; b < batch; b++) {
    const float *dy_row = dy + b * out, *x_row = x + b * in;
    float *dx_row = dx + b * in;
    for (int o = 0; o < out; o++) {
      float d = dy_row[o];
      db[o] += d;
      for (int i = 0; i < in; i++) {
        dx_row[i] += w[o * in + i] * d;
        dw[o * in + i] += x_row[i] * d;
      }
    }
  }
}
