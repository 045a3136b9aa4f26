// Two running sums, reduced every few thousand bytes.
// sizes: n=4000000
// arguments: n, bytes(n, 256), zeros(2)
void kernel(int n, const unsigned char *data, int *result) {
  unsigned a = 1, b = 0;
  while (n > 0) {
    int block = n < 5552 ? n : 5552;
    n -= block;
    while (block--) {
      a += *data++;
      b += a;
    }
    a %= 65521;
    b %= 65521;
  }
  result[0] = a;
  result[1] = b;
}
