// The squared magnitudes of a spectrum.
// sizes: n=2000
// arguments: n, floats_in(2 * n, -1, 1), floats(n)
void kernel(unsigned n, const float (*bin)[2], float *power) {
  for (unsigned k = 0; k < n; k++)
    power[k] = bin[k][0] * bin[k][0] + bin[k][1] * bin[k][1];
}
