// Sums up to a terminator.
// sizes: n=6000
// arguments: n, planted(shorts(n, 1, 999), n - 2, 0), zeros(1)
void kernel(unsigned n, const unsigned short *lengths, unsigned *result) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n && lengths[i] != 0; i++)
    sum += lengths[i];
  *result = sum;
}
