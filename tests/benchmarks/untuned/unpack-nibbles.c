// Dequantizes blocks of 32 four-bit weights.
// sizes: n=60000
// arguments: n, bytes(16 * n, 256), floats(n), floats(32 * n)
void kernel(int n, const unsigned char *packed, const float *scales, float *out) {
  for (int i = 0; i < n; i++) {
    const float d = scales[i];
    for (int j = 0; j < 16; j++) {
      out[i * 32 + j] = ((packed[i * 16 + j] & 15) - 8) * d;
      out[i * 32 + j + 16] = ((packed[i * 16 + j] >> 4) - 8) * d;
    }
  }
}
