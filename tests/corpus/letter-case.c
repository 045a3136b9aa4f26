// Changes of case, for every value that they take.
#include <ctype.h>
#include <stdio.h>

int main(void) {
  static volatile int first = EOF;
  for (int c = first; c < 256; c += 8) {
    for (int d = c; d < c + 8 && d < 256; d++) printf(" %d %d", tolower(d), toupper(d));
    putchar('\n');
  }
  return 0;
}
