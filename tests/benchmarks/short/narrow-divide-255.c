// Multiplies two layers, with an exact division by 255.
// sizes: n=8000
// arguments: n, bytes(n, 256), bytes(n, 256), bytes(n, 0)
void kernel(int n, const unsigned char *a, const unsigned char *b, unsigned char *out) {
  for (int i = 0; i < n; i++)
    out[i] = a[i] * b[i] / 255;
}
