// The functions of the library, with their edge cases.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { int key; char name[5]; };

static int by_key(const void *a, const void *b) {
  return ((const struct entry *)a)->key - ((const struct entry *)b)->key;
}
static int sign(int value) { return (value > 0) - (value < 0); }
static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }

static void strings(void) {
  char text[40] = "one, two,,three", padded[6];
  printf("%zu %zu %zu %zu\n", strlen(text), strnlen(text, 4), strspn(text, "neo"), strcspn(text, " "));
  printf("%s|%s|%s|%s\n", strchr(text, ','), strrchr(text, ','), strstr(text, "two"), strpbrk(text, "wt"));
  printf("%d %d %td\n", !strstr(text, "four"), !memchr(text, 'w', 6), strchr(text, 0) - text);
  printf("%d %d %d %d\n", sign(strcmp(text, "one")), strncmp(text, "one!", 3), strcasecmp("AbC", "aBc"), sign(memcmp(text, "\xff", 1)));
  char *copy = strdup(strncat(strcat(text, ","), "four five", 4));
  for (char *word = strtok(copy, ", "); word; word = strtok(NULL, ", ")) printf("<%s>", word);
  free(copy);
  memmove(text + 2, text, 8);
  strncpy(padded, "ab", sizeof padded);
  printf("\n%s %d %s\n", (char *)memset(text, '*', 1), padded[5], strerror(ERANGE));
  for (int c = -1; c < 256; c++)
    printf("%d%d%d%d%d%d%d %d %d\n", !isalpha(c), !isdigit(c), !isspace(c), !ispunct(c), !isprint(c), !isxdigit(c), !iscntrl(c), toupper(c), tolower(c));
}

static void numbers(void) {
  const char *texts[] = {"", " 42x", "-0x1F", "0x", "017", "+", "9223372036854775808", "-18446744073709551616", "1e3",
                         "1e", ".5e-1", "-.", "0x1.8p1", "1e999", "1e-999", "Infinity", "1.00000005960464478", "5.e+2"};
  for (int i = 0; i < (int)(sizeof texts / sizeof *texts); i++) {
    char *end;
    errno = 0;
    long whole = strtol(texts[i], &end, 0);
    printf("%ld %td %d ", whole, end - texts[i], errno);
    errno = 0;
    double real = strtod(texts[i], &end);
    printf("%a %td %d ", real, end - texts[i], errno);
    printf("%a %lu %ld\n", strtof(texts[i], NULL), strtoul(texts[i], NULL, 16), atol(texts[i]));
  }
  int day, used;
  float weight;
  char word[8], letters[8];
  unsigned char small;
  printf("%d ", sscanf("17 2.5kg abc-ff", "%d%f%2s %[a-c]-%hhx%n", &day, &weight, word, letters, &small, &used));
  printf("%d %g %s %s %d %d\n", day, weight, word, letters, small, used);
  printf("%d %d %d\n", sscanf("", "%d", &day), sscanf("x", "%d", &day), sscanf("1 %2", "%*d %%%d", &day));
  div_t parts = div(-7, 2);
  printf("%d %d %ld %ld\n", parts.quot, parts.rem, ldiv(1L << 40, -3).quot, labs(-5));
}

static void random_numbers(void) {
  printf("%d\n", rand());
  for (unsigned seed = 0; seed < 4000000000u; seed += 1300000000) {
    unsigned state = seed;
    srand(seed), srand48(seed);
    for (int i = 0; i < 40; i++) printf("%d %d %a\n", rand(), rand_r(&state), drand48());
    printf("%ld %ld\n", random(), lrand48());
  }
}

static void sorting(void) {
  struct entry *entries = NULL, wanted = {7};
  for (int i = 0; i < 50; i++) {
    entries = realloc(entries, (i + 1) * sizeof *entries);
    entries[i].key = i * 7 % 11;
    sprintf(entries[i].name, "e%d", i);
  }
  qsort(entries, 50, sizeof *entries, by_key);
  for (int i = 0; i < 50; i++) printf("%d:%s ", entries[i].key, entries[i].name);
  printf("%s\n", ((struct entry *)bsearch(&wanted, entries, 50, sizeof *entries, by_key))->name);
  free(entries);
  void *aligned;
  int status = posix_memalign(&aligned, 4096, 10), *zeros = calloc(100, sizeof(int));
  printf("%d %d %d\n", status, (int)((size_t)aligned % 4096), zeros[99]);
  free(aligned), free(zeros), free(NULL);
}

static void mathematics(void) {
  double (*through_pointer)(double) = floor;
  for (double x = -2.5; x < 3; x += 0.5) {
    double whole, fraction = modf(x, &whole);
    int exponent;
    printf("%a %a %a %a %a %a ", round(x), rint(x), trunc(x), ceil(x), through_pointer(x), fraction);
    printf("%a %a %a %a %a ", fmod(7, x + 0.25), fmax(x, NAN), fmin(x, 1), copysign(3, x), ldexp(x, 5));
    printf("%a %a %ld ", frexp(x, &exponent), fma(x, 0.1, 0.25), lround(x));
    printf("%d %a %.12g %.12g %.12g %.6g\n", exponent, sqrtf(x * x + 1), exp(x), sin(x), pow(1.5, x), expf(x));
  }
}

int main(void) {
  atexit(first), atexit(second);
  strings(), numbers(), random_numbers(), sorting(), mathematics();
  exit(3);
}
