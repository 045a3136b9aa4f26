// The truncated average of unsigned shorts, in global arrays.
// globals: unsigned short a[] = shorts(4000, 0, 65536), unsigned short b[] = shorts(4000, 0, 65536), unsigned short mean[] = shorts(4000, 0, 0)
// arguments:
#define N 4000
unsigned short a[N], b[N], mean[N];

void kernel(void) {
  for (int i = 0; i < N; i++)
    mean[i] = (a[i] + b[i]) / 2;
}
