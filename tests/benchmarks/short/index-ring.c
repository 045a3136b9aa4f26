// Reads a ring buffer from a place known at run time.
// sizes: n=3000
// arguments: n, floats(1024), 700, floats(n)
void kernel(unsigned n, const float *restrict ring, unsigned head, float *restrict out) {
  for (unsigned i = 0; i < n; i++)
    out[i] += ring[(head + i) % 1024];
}
