#include <stdarg.h>
#include <stdio.h>

typedef struct { double x; long n; } split;
typedef struct { long words[3]; } large;
typedef float vector __attribute__((vector_size(16)));
double our_total(int n, va_list list), our_sum(int n, ...), call_theirs(void);
void pass_on(float unused, ...);
extern double (*our_pointer)(int, ...);

double their_total(int n, va_list list) {
  double total = 0;
  while (n--) {
    total = 3 * total + va_arg(list, int);
    total += va_arg(list, double);
    split s = va_arg(list, split);
    total += s.x * s.n + va_arg(list, large).words[2];
  }
  return total;
}

double their_sum(int n, ...) {
  va_list list;
  va_start(list, n);
  double first = their_total(1, list), rest = our_total(n - 1, list);
  va_end(list);
  return first + rest;
}

void their_vector(va_list list) {
  printf("%g ", va_arg(list, vector)[3]);
  vprintf("%d %Lg\n", list);
}

int main(void) {
  split s = {0.25, 5};
  large l = {{4, 5, 6}};
  printf("%g\n", our_sum(5, 1, 2., s, l, 3, 4., s, l, 5, 6., s, l, 7, 8., s, l, 9, 10., s, l));
  printf("%g\n", our_pointer(1, 1, 2., s, l));
  printf("%g\n", call_theirs());
  pass_on(0, (vector){1, 2, 3, 4}, 5, 6.5L);
}
