// The opposite strand of a sequence whose bases are 0 to 3, and its share of G and C by window.
// sizes: n=4000000
// arguments: n, bytes(n, 4), bytes(n, 4), zeros(n / 100)
void kernel(int n, const unsigned char *bases, unsigned char *opposite, int *strong) {
  for (int i = 0; i < n; i++) opposite[n - 1 - i] = bases[i] < 4 ? 3 - bases[i] : 4;
  for (int window = 0; window < n / 100; window++) {
    int count = 0;
    for (int i = 0; i < 100; i++) count += bases[100 * window + i] == 1 || bases[100 * window + i] == 2;
    strong[window] = count;
  }
}
