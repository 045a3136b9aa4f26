// A variable that outlives its loop, and whose last write is under a condition and never read there.
#include <stdio.h>

long last(long n, const unsigned char *marks) {
  long at = 1;
  for (long i = 0; i < n; i += 3) {
    at = i + 2;
    if (marks[at]) at = i;
  }
  return at;
}

int main(void) {
  static const unsigned char marks[] = {0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0};
  for (long n = 0; n < 11; n++) printf("%ld ", last(n, marks));
  puts("");
  return 0;
}
