// flags: --skip-functions main
// Loads from `const` globals become numbers, whatever the type that reads them.
#include <stdio.h>

static const signed char small[4] = {-128, 127, -1};
static const unsigned short wide[3] = {65535, 1};
static const unsigned large[2] = {4294967295u, 2147483648u};
static const long huge[2] = {-5000000000, 7};
static const float thirds[3] = {0.1f, -0.0f};
static const char text[8] = "ab";
static const struct {
  char tag;
  double weight;
  const char *name;
} entries[2] = {{'x', 2.5, "first"}, {.weight = -1}};
static const union {
  float number;
  unsigned bits;
  unsigned char bytes[4];
} one = {1.0f};
static int changing[2] = {1, 2};

void print_all(void) {
  changing[1] += 5;
  for (int i = 0; i < 4; i++) printf("%d %d\n", small[i], ((const unsigned char *)small)[i]);
  printf("%d %d %lu %ld\n", wide[0], wide[2], (unsigned long)large[0] + large[1], huge[0]);
  printf("%.9g %g %g\n", thirds[0], thirds[1], thirds[2]);
  printf("%d %d\n", text[1], text[5]);
  printf("%c %g %s\n", entries[0].tag, entries[0].weight, entries[0].name);
  printf("%d %g %d\n", entries[1].tag, entries[1].weight, entries[1].name == 0);
  printf("%x %d %d\n", one.bits, one.bytes[3], changing[1]);
}

int main(void) { print_all(); }
