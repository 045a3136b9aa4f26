// Nested conditions that update different arrays.
// globals: float a[] = floats_in(2000, -1, 1), float b[] = floats(2000), float c[] = floats(2000), float d[] = floats(2000)
// arguments:
#define N 2000
float a[N], b[N], c[N], d[N];

void kernel(void) {
  for (int i = 0; i < N; i++) {
    if (a[i] > 0) {
      if (b[i] > a[i]) c[i] += a[i] * b[i];
      else d[i] += b[i];
    } else {
      c[i] += 1;
    }
  }
}
