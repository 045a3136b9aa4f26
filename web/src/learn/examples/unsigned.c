void fill(unsigned first, unsigned last, int *A) {
  for (unsigned i = first; i <= last; i++)
    A[i] = 7;
}
