// A 4 by 4 forward transform of many blocks, in butterflies.
// sizes: n=100000
// arguments: n, shorts(16 * n, -255, 255), shorts(16 * n, 0, 0)
void kernel(int n, const short *in, short *out) {
  for (int b = 0; b < n; b++, in += 16, out += 16) {
    int tmp[16];
    for (int i = 0; i < 4; i++) {
      int s03 = in[4 * i] + in[4 * i + 3], d03 = in[4 * i] - in[4 * i + 3];
      int s12 = in[4 * i + 1] + in[4 * i + 2], d12 = in[4 * i + 1] - in[4 * i + 2];
      tmp[i] = s03 + s12;
      tmp[4 + i] = 2 * d03 + d12;
      tmp[8 + i] = s03 - s12;
      tmp[12 + i] = d03 - 2 * d12;
    }
    for (int i = 0; i < 4; i++) {
      int s03 = tmp[4 * i] + tmp[4 * i + 3], d03 = tmp[4 * i] - tmp[4 * i + 3];
      int s12 = tmp[4 * i + 1] + tmp[4 * i + 2], d12 = tmp[4 * i + 1] - tmp[4 * i + 2];
      out[4 * i] = s03 + s12;
      out[4 * i + 1] = 2 * d03 + d12;
      out[4 * i + 2] = s03 - s12;
      out[4 * i + 3] = d03 - 2 * d12;
    }
  }
}
