// Predistorts complex samples for a power amplifier, with a polynomial in the power of each of the recent samples.
// sizes: count=60000 memory=4 terms=4
// arguments: count, memory, terms, floats_in(2 * (count + memory), -0.7, 0.7), floats_in(2 * memory * terms, -0.5, 0.5), floats(2 * count)
typedef struct { float re, im; } sample;

static inline sample multiply(sample a, sample b) {
  return (sample){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static sample gain_at(const sample *coefficients, int terms, float power) {
  sample gain = coefficients[terms - 1];
  for (int k = terms - 2; k >= 0; k--) {
    gain.re = gain.re * power + coefficients[k].re;
    gain.im = gain.im * power + coefficients[k].im;
  }
  return gain;
}

void kernel(int count, int memory, int terms, const sample *in, const sample *coefficients, sample *out) {
  in += memory - 1;
  for (int n = 0; n < count; n++) {
    sample sum = {0, 0};
    for (int m = 0; m < memory; m++) {
      sample x = in[n - m];
      sample term = multiply(x, gain_at(coefficients + m * terms, terms, x.re * x.re + x.im * x.im));
      sum.re += term.re;
      sum.im += term.im;
    }
    out[n] = sum;
  }
}
