// flags: --skip-functions main
// Lanes load and store a few fields of each record. Every array ends at the last one that is used.
#include <stdio.h>
#include <stdlib.h>

void blend(int n, int *over, int *under) {
  for (int i = 0; i < n; i++) {
    int alpha = over[4 * i + 3];
    for (int c = 0; c < 3; c++)
      under[4 * i + c] = (over[4 * i + c] * alpha + under[4 * i + c] * (255 - alpha)) / 255;
  }
}

void rotate(int n, int *from, int *to) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 3; c++) {
      int sum = 0;
      for (int d = 0; d < 3; d++) sum += (c - 2 * d) * from[3 * i + d];
      to[3 * i + c] = sum;
    }
}

void pick(int n, int *from, int *to) {
  for (int i = 0; i < n; i++) to[i] = (from[4 * i] - from[4 * i + 2]) % 2 == 0 ? from[4 * i] : -1;
}

// It reads ahead in one array, after it has written another.
void exercise(int n, int *value, int *price) {
  for (int t = n - 1; t > 0; t--)
    for (int j = 0; j < t; j++) {
      price[j] += 3;
      int held = (value[j] + value[j + 1]) / 2;
      value[j] = held > 200 - price[j] ? held : 200 - price[j];
    }
}

static void try(void (*kernel)(int, int *, int *), int n, int first_length, int second_length) {
  int *first = malloc(first_length * sizeof *first), *second = malloc(second_length * sizeof *second);
  for (int i = 0; i < first_length; i++) first[i] = i * i * 37 % 251;
  for (int i = 0; i < second_length; i++) second[i] = i * 91 % 241;
  kernel(n, first, second);
  unsigned hash = 0;
  for (int i = 0; i < first_length; i++) hash = 31 * hash + first[i];
  for (int i = 0; i < second_length; i++) hash = 31 * hash + second[i];
  printf("%u\n", hash);
  free(first);
  free(second);
}

int main(void) {
  for (int n = 1; n < 70; n += 21) {
    try(blend, n, 4 * n, 4 * n - 1);
    try(rotate, n, 3 * n, 3 * n);
    try(pick, n, 4 * n - 1, n);
    try(exercise, n, n, n);
  }
}
