// Float 3x3 convolution in NCHW layout by Winograd's F(2x2, 3x3), with transformed filters and a ReLU.
// sizes: side=40 inputs=32 outputs=32
// arguments: side, side, inputs, outputs, floats_in(inputs * (side + 2) * (side + 2), -1, 1), floats_in(outputs * inputs * 16, -0.2, 0.2), floats(outputs), floats(inputs * 16), floats(outputs * side * side)
static void transform_input(float *v, const float *d, int stride) {
  float t[4][4];
  for (int j = 0; j < 4; j++) {
    t[0][j] = d[j] - d[2 * stride + j];
    t[1][j] = d[stride + j] + d[2 * stride + j];
    t[2][j] = d[2 * stride + j] - d[stride + j];
    t[3][j] = d[stride + j] - d[3 * stride + j];
  }
  for (int i = 0; i < 4; i++, v += 4) {
    v[0] = t[i][0] - t[i][2];
    v[1] = t[i][1] + t[i][2];
    v[2] = t[i][2] - t[i][1];
    v[3] = t[i][1] - t[i][3];
  }
}

static inline float relu(float x) { return x > 0.0f ? x : 0.0f; }

static void transform_output(float *out, int stride, const float *m, float bias) {
  float t[2][4];
  for (int j = 0; j < 4; j++) {
    t[0][j] = m[j] + m[4 + j] + m[8 + j];
    t[1][j] = m[4 + j] - m[8 + j] - m[12 + j];
  }
  for (int i = 0; i < 2; i++, out += stride) {
    out[0] = relu(bias + t[i][0] + t[i][1] + t[i][2]);
    out[1] = relu(bias + t[i][1] - t[i][2] - t[i][3]);
  }
}

void kernel(int height, int width, int in_channels, int out_channels, const float *padded, const float *filters,
            const float *bias, float *tiles, float *output) {
  int in_stride = width + 2, in_plane = in_stride * (height + 2);
  for (int y = 0; y < height; y += 2) {
    for (int x = 0; x < width; x += 2) {
      for (int c = 0; c < in_channels; c++)
        transform_input(tiles + 16 * c, padded + c * in_plane + y * in_stride + x, in_stride);
      const float *u = filters;
      for (int oc = 0; oc < out_channels; oc++) {
        float sum[16] = {0};
        for (int c = 0; c < in_channels; c++, u += 16)
          for (int i = 0; i < 16; i++) sum[i] += u[i] * tiles[16 * c + i];
        transform_output(output + (oc * height + y) * width + x, width, sum, bias[oc]);
      }
    }
  }
}
