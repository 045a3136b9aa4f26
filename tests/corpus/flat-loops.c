// One loop over rows and columns, which divides its position; and strides that count bytes.
#include <stddef.h>
#include <stdio.h>

typedef void kernel(int, int, int, const int *, int *);
static int in[1400], out[1400];

static void scale_planes(int first, int n, int width, const int *a, int *b) {
  for (int i = first; i < n; i++) b[i - first] = a[i - first] * a[20 + i / width % 5] + i % width;
}

static void interior(int first, int n, int width, const int *a, int *b) {
  for (unsigned i = first; i != (unsigned)n; i++) {
    unsigned row = i / width, column = i % width;
    b[i - first] = column == 0 || row % 3 == 1 ? -1 : a[i - first] + a[i - first + 1];
  }
}

static void guarded(int first, int n, int width, const int *a, int *b) {
  width -= 9;
  for (int i = 0; i < n - first; i++) b[i] = width != 0 && a[i] > 30 ? a[i] + i / width : 0;
}

static void product(int first, int n, int width, const int *a, int *restrict b) {
  size_t columns = width < 0 ? -width : width;
  for (size_t t = 0; t < (size_t)(n - first); t++) {
    int sum = 0;
    for (size_t k = 0; k < 19; k++) sum += a[t / columns + k] * a[k * columns + t % columns];
    b[t] = sum;
  }
}

static void bytes_apart(int first, int n, int width, const int *a, int *b) {
  size_t step = width & 1 ? 4 : 8;
  for (int i = 0; i < n - first; i++)
    *(int *)((char *)b + i * step) = *(const int *)((const char *)a + i * step) + 1;
}

int main(void) {
  kernel *volatile kernels[] = {scale_planes, interior, guarded, product, bytes_apart};
  static const int widths[] = {1, 3, 8, 9, 16, 37, 70, -11};
  for (int i = 0; i < 1400; i++) in[i] = i * i % 97;
  for (int first = -45; first < 50; first += 45)
    for (int w = 0; w < 8; w++) {
      unsigned sum = 0;
      for (int k = 0; k < 5; k++) {
        kernels[k](first, 150 + 7 * w, widths[w], in, out);
        for (int i = 0; i < 520; i++) sum = sum * 31 + out[i];
      }
      printf("%u\n", sum);
    }
  return 0;
}
