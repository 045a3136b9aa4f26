// Every combination of flags, with several widths and precisions, for each conversion.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (int)(sizeof array / sizeof array[0])

static const char *widths[] = {"", "3", "14"};
static const char *precisions[] = {"", ".", ".1", ".5", ".17"};
static const long integers[] = {0, 1, -1, 8, 255, -32769, INT_MIN, LONG_MAX, LONG_MIN};
static const double reals[] = {0.0,   -0.0,    0.5,     1.5,     -2.5,         0.25,
                               9.9999995, 1e-5, 0.0001, 123456.5, 999999.5,    1e17,
                               1.0 / 3, DBL_MIN, 4.9406564584124654e-324, -HUGE_VAL};

static void conversions(const char *start) {
  static const char *lengths[] = {"hh", "h", ""};
  char format[32];
  for (const char *letter = "diuoxX"; *letter; letter++) {
    for (int i = 0; i < COUNT(integers); i++) {
      sprintf(format, "%s%s%c|", start, lengths[i % 3], *letter);
      printf(format, (int)integers[i]);
      sprintf(format, "%sl%c|", start, *letter);
      printf(format, integers[i]);
    }
    puts(format);
  }
  for (const char *letter = "fEgGa"; *letter; letter++) {
    sprintf(format, "%s%c|", start, *letter);
    for (int i = 0; i < COUNT(reals); i++) printf(format, reals[i]);
    puts(format);
  }
}

int main(void) {
  for (int flags = 0; flags < 32; flags++)
    for (int w = 0; w < COUNT(widths); w++)
      for (int p = 0; p < COUNT(precisions); p++) {
        char start[16] = "%", *end = start + 1;
        for (int bit = 0; bit < 5; bit++)
          if (flags >> bit & 1) *end++ = "-+ #0"[bit];
        sprintf(end, "%s%s", widths[w], precisions[p]);
        conversions(start);
      }

  // Doubles from all over the range, and decimal ties.
  uint64_t state = 1;
  for (int i = 0; i < 1500; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    union { uint64_t bits; double value; } any = {state};
    if (isfinite(any.value))
      printf("%.*e %.*g %.*a %.2f\n", i % 25, any.value, i % 19, any.value, i % 15, any.value, i / 8.0);
  }
  printf("%f\n%.1200f\n%.800e\n", DBL_MAX, DBL_MIN, 0.1);
  printf("%f %F %5e %-6g| %+f\n", fabs(NAN), INFINITY, fabs(NAN), fabs(NAN), INFINITY);

  char unterminated[3] = {'a', 'b', 'c'}, buffer[8];
  int count;
  printf("[%s] [%8s] [%-8s] [%.2s] [%.3s] [%c%3c%-3c] 100%%\n", "", "right", "left", "cut", unterminated, 'x', 'y', 'z');
  printf("[%*d] [%*d] [%.*f] [%-*.*s]\n", 5, 1, -5, 2, -1, 0.5, 6, 2, "star");
  printf("%zu %td %jd %lld %llx %lf\n", sizeof buffer, (ptrdiff_t)-3, INTMAX_MAX, -1LL, -1ULL, 2.5);
  printf("%2$s %1$s %3$*4$d\n", "one", "two", 3, 4);
  printf("%p %8p\n", NULL, (void *)0x1f);
  printf("four%n\n", &count);
  printf("%d %d", count, snprintf(buffer, sizeof buffer, "%d", 1234567890));
  printf(" %s %d\n", buffer, snprintf(NULL, 0, "%g", 1e100));
  count = printf("%c%s", 0, "after a zero\n");
  fprintf(stdout, "%d\n", count);
  fputs("fputs", stdout), putchar(' '), putc('p', stdout), fwrite("\nxyz", 1, 1, stdout);
  return 0;
}
