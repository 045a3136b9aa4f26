// A scaled sum, in global arrays.
// globals: double a[] = doubles(1000), double b[] = doubles(1000), double c[] = doubles(1000)
// arguments: 3.0
#define N 1000
double a[N], b[N], c[N];

void kernel(double scale) {
  for (int i = 0; i < N; i++)
    a[i] = b[i] + scale * c[i];
}
