// Vectorizes once its statements change places.
// globals: float a[] = floats(2000), float b[] = floats(2000), float c[] = floats(2000)
// arguments:
#define N 2000
float a[N], b[N], c[N];

void kernel(void) {
  for (int i = 1; i < N; i++) {
    a[i] = b[i - 1] * c[i];
    b[i] = c[i] + 2;
  }
}
