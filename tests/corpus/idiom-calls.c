// Calls in loops: of the library, through constant pointers, and under rare conditions.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { N = 300 };
static char text[N + 1];
static int numbers[N], classes[257], threshold = 1000, calls;

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }

static void map(int (*change)(int), int count) {
  for (int i = 0; i < count; i++) numbers[i] = change(numbers[i]);
}

static void alternate(int (*change)(int)) {
  for (int i = 0; i < N; i++) {
    numbers[i] = change(numbers[i]);
    if (i == 100) change = negated;
  }
}

__attribute__((noinline)) static void report(int i) {
  calls++, threshold += 50;
  if (i + 1 < N) numbers[i + 1] = 7;
}

static long scaled(int *values, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) {
    sum += values[i];
    if (values[i] > threshold) report(i);
    values[i] *= 3;
  }
  return sum;
}

static int sign(int x) { return (x > 0) - (x < 0); }

int main(void) {
  for (int i = 0; i < N; i++) numbers[i] = i * 3, text[i] = (char)('!' + i * 7 % 90);
  map(twice, N);
  printf("%ld", scaled(numbers, N));
  alternate(twice);
  printf(" %d", calls);
  printf(" %ld\n", scaled(numbers, N));

  for (int c = -1; c < 256; c++)
    classes[c + 1] = !!isalnum(c) | !!isalpha(c) << 1 | !!isblank(c) << 2 | !!iscntrl(c) << 3 | !!isdigit(c) << 4 |
                     !!isgraph(c) << 5 | !!islower(c) << 6 | !!isprint(c) << 7 | !!ispunct(c) << 8 |
                     !!isspace(c) << 9 | !!isupper(c) << 10 | !!isxdigit(c) << 11;
  for (int c = 0; c < 257; c++)
    if (c == 0 || classes[c] != classes[c - 1]) printf("%d:%x ", c - 1, classes[c]);

  int letters = 0, visited = 0;
  for (size_t i = 0; i < strlen(text); i++) letters += isalpha((unsigned char)text[i]) != 0;
  for (size_t i = 0; i < strlen(text); i++, visited++)
    if (i == 40) text[50] = 0;
  printf("\n%d %d\n", letters, visited);

  const char *words[] = {"", "a", "ab", "b", "\xe9"};
  for (int i = 0; i < 25; i++)
    printf("%d%d ", sign(strcmp(words[i / 5], words[i % 5])), sign(strncmp(words[i / 5], words[i % 5], 1)));
  puts("");
  return 0;
}
