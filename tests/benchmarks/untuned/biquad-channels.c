// A recursive filter on eight interleaved channels.
// sizes: n=200000
// arguments: n, 8, floats(8 * n), floats(16)
void kernel(int n, int channels, float *samples, float *state) {
  for (int c = 0; c < channels; c++) {
    float z1 = state[2 * c], z2 = state[2 * c + 1];
    for (int i = 0; i < n; i++) {
      float in = samples[i * channels + c], out = 0.2f * in + z1;
      z1 = 0.4f * in + 0.37f * out + z2;
      z2 = 0.2f * in - 0.19f * out;
      samples[i * channels + c] = out;
    }
    state[2 * c] = z1;
    state[2 * c + 1] = z2;
  }
}
