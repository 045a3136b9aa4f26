// Counts the digits of each number.
// sizes: n=2000
// arguments: n, ints(n, 0, 3000000), zeros(n)
void kernel(int n, const unsigned *number, int *digits) {
  for (int i = 0; i < n; i++) {
    int count = 1;
    for (unsigned rest = number[i]; rest >= 10; rest /= 10)
      count++;
    digits[i] = count;
  }
}
