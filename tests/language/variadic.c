// Variadic functions: every class of argument, in registers and past them.
#include <stdarg.h>
#include <stdio.h>

typedef struct { int a; float b; } mixed;
typedef struct { double x; long n; } split;
typedef struct { double x, y; } reals;
typedef struct { long a, b; } longs;
typedef struct { char text[40]; } large;
typedef struct { char a, b, c; } odd;

large changing = {"before"};

static void show(const char *kinds, va_list *list) {
  for (; *kinds; kinds++) switch (*kinds) {
    case 'i': printf("%d ", va_arg(*list, int)); break;
    case 'l': printf("%ld ", va_arg(*list, long)); break;
    case 'd': printf("%g ", va_arg(*list, double)); break;
    case 's': printf("%s ", va_arg(*list, const char *)); break;
    case 'f': printf("%d ", va_arg(*list, __typeof__(int (*)(int)))(20)); break;
    case 'M': { mixed v = va_arg(*list, mixed); printf("%d/%g ", v.a, v.b); break; }
    case 'S': { split v = va_arg(*list, split); printf("%g/%ld ", v.x, v.n); break; }
    case 'R': { reals v = va_arg(*list, reals); printf("%g/%g ", v.x, v.y); break; }
    case 'L': { longs v = va_arg(*list, longs); printf("%ld/%ld ", v.a, v.b); break; }
    case 'B': { large v = va_arg(*list, large); printf("%s ", v.text); break; }
    case 'O': printf("%d ", va_arg(*list, odd).c); break;
  }
  puts("");
}

void twice(const char *kinds, ...) {
  va_list list, copy;
  changing.text[0]++;
  va_start(list, kinds);
  va_copy(copy, list);
  show(kinds, &list);
  va_end(list);
  show(kinds, &copy);
  va_end(copy);
}

// The parameters use up the registers, and the result takes one.
large crowded(int a, int b, int c, int d, int e, int f, double x, large named, ...) {
  va_list list;
  for (int again = 0; again < 2; again++) {
    double scratch[a + again];
    va_start(list, named);
    scratch[0] = x + va_arg(list, double);
    show("iSl", &list);
    va_end(list);
    named.text[again] = 'A' + scratch[0] + b + c + d + e + f;
  }
  return named;
}

struct logger { va_list list; int count; };

int format(char *buffer, const char *pattern, ...) {
  struct logger logger;
  va_start(logger.list, pattern);
  logger.count = vsnprintf(0, 0, pattern, logger.list);
  va_end(logger.list);
  va_start(logger.list, pattern);
  vsprintf(buffer, pattern, logger.list);
  va_end(logger.list);
  return logger.count;
}

void say(int skipped, ...) {
  va_list list;
  va_start(list, skipped);
  while (skipped--) va_arg(list, int);
  const char *pattern = va_arg(list, const char *);
  vprintf(pattern, list);
  va_end(list);
}

int parse(const char *text, const char *pattern, ...) {
  va_list list;
  va_start(list, pattern);
  int count = vsscanf(text, pattern, list);
  va_end(list);
  return count;
}

int countdown(int depth, ...) {
  va_list list;
  va_start(list, depth);
  int below = depth ? countdown(depth - 1, depth) : 0;
  below = 10 * below + va_arg(list, int);
  va_end(list);
  return below;
}

static int successor(int x) { return x + 1; }
void (*const pointer)(const char *, ...) = twice;

int main(void) {
  split s = {1.5, -2};
  reals r = {3.25, 4};
  longs l = {5, 1L << 40};
  twice("");
  twice("idlsf", (char)-1, 0.5f, -3L, "four", successor);
  pointer("MSRLBO", (mixed){1, 2}, s, r, l, changing, (odd){1, 2, 3});
  twice("iiiiLiLi", 1, 2, 3, 4, l, 5, l, 6);
  twice("dddddddRdRSi", 1., 2., 3., 4., 5., 6., 7., r, 8., r, s, 9);
  puts(crowded(1, 0, 1, 0, 1, 0, 1, changing, 2., 7, s, 8L).text);

  char buffer[99];
  int length = format(buffer, "%d %s %g %ld %c %d %d %.1f", 1, "two", 3., 4L, '5', 6, 7, 8.);
  say(2, 0, 0, "%s|%d|%g %g %g %g %g %g %g %g %g\n", buffer, length, 1., 2., 3., 4., 5., 6., 7., 8., 9.);
  struct { float x, guard; } read = {0, 7};
  int count = parse("12 1.5s", "%d %as", &length, &read.x) + sscanf("2.5s", "%as", &read.x);
  printf("%d %d %g %g %d\n", count, length, read.x, read.guard, countdown(3, 4));
}
