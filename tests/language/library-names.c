// Names and types that printed C must keep apart from those of the system's headers.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>

typedef struct { int hours; } itimerval, *alias;
typedef struct { div_t parts; struct timeval when; FILE *stream; } holder;

static int count(void) {
  static int getline, y1, select, strsep, BYTE_ORDER_;
  struct random_data { int seed; } own = {2};
  return ++getline + ++y1 + ++select + ++strsep + ++BYTE_ORDER_ + own.seed;
}

#undef EXIT_FAILURE
int (*const table[])(const char *, const char *) = {strcmp, strcasecmp};

int main(void) {
  holder h = {div(7, 2), {0}, stdout};
  struct rusage usage;
  itimerval own = {3};
  int EXIT_FAILURE = 4;
  int (*compare)(const char *, const char *) = strcmp;
  assert(gettimeofday(&h.when, 0) == 0 && getrusage(RUSAGE_SELF, &usage) == 0);
  void *erased = &h.when;
  char words[3][4] = {"b", "c", "a"};
  qsort(words, 3, 4, (int (*)(const void *, const void *))strcmp);
  fprintf(h.stream, "%d %d %d %g %s\n", h.parts.rem, count(), own.hours + EXIT_FAILURE, sqrt(count() + 4), words[0]);
  printf("%d %d %d\n", ((struct timeval *)erased)->tv_usec < 1000000, compare("a", "a") + table[1]("a", "A"), !isdigit('x'));
#if BYTE_ORDER == BIG_ENDIAN || __WORDSIZE != 64
  puts("another machine");
#endif
}
