// Helpers that take a struct by value: one that only reads it, and those whose copy matters.
#include <stdio.h>

typedef struct { int width, height; int *data; } image;
static int first[600], second[600];

static int get(image m, int x, int y) { return m.data[y * m.width + x]; }
static void set(image m, int x, int y, int value) { m.data[y * m.width + x] = value; }
static int get_below(image m, int x, int y) { m.data += m.width; return get(m, x, y); }
static int narrow(image m, image *same, int x) { same->width = 1 + x % 3; return m.width; }

static void transpose(image from, image to) {
  for (int y = 0; y < from.height; y++) // expect: parallel
    for (int x = 0; x < from.width; x++) set(to, y, x, get(from, x, y)); // expect: scop depth=2
}

static void differences(image from, image to) {
  for (int y = 0; y + 1 < from.height; y++)
    for (int x = 0; x < from.width; x++) set(to, y, x, get_below(from, x, y) - get(from, x, y));
}

static void widths(image from, image to) {
  for (int x = 0; x < 30; x++) set(to, x, 0, narrow(from, &from, x));
}

static void changing(image from, image to) {
  for (int x = 0; x < 12; x++) {
    from.width = get(from, x, 1) & 7;
    set(to, x, 1, get(from, x, 2));
  }
}

int main(void) {
  void (*volatile kernels[])(image, image) = {transpose, differences, widths, changing};
  for (int i = 0; i < 600; i++) first[i] = i * i % 89;
  for (int k = 0; k < 4; k++) {
    unsigned sum = 0;
    kernels[k]((image){29, 19, first}, (image){19, 29, second});
    for (int i = 0; i < 600; i++) sum = sum * 31 + second[i];
    printf("%u\n", sum);
  }
  return 0;
}
