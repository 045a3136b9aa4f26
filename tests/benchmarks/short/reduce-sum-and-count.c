// The sum and the number of valid readings.
// sizes: n=6000
// arguments: n, shorts(n, -2000, 6000), longs(2, 0, 0)
void kernel(int n, const short *reading, long *out) {
  long sum = 0;
  int count = 0;
  for (int i = 0; i < n; i++) {
    if (reading[i] < 0) continue;
    sum += reading[i];
    count++;
  }
  out[0] = sum;
  out[1] = count;
}
