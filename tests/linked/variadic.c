#include <stdarg.h>
#include <stdio.h>

typedef struct { double x; long n; } split;
typedef struct { long words[3]; } large;
double their_total(int n, va_list list), their_sum(int n, ...);
void their_vector(va_list list);

double our_total(int n, va_list list) {
  double total = 0;
  while (n--) {
    total = 2 * total + va_arg(list, int);
    total += va_arg(list, double);
    split s = va_arg(list, split);
    total += s.x * s.n + va_arg(list, large).words[2];
  }
  return total;
}

double our_sum(int n, ...) {
  va_list list, copy;
  va_start(list, n);
  va_copy(copy, list);
  printf("%g\n", their_total(n, copy));
  va_end(copy);
  double total = our_total(n, list);
  va_end(list);
  return total;
}

void pass_on(float unused, ...) {
  va_list list;
  va_start(list, unused);
  their_vector(list);
  va_end(list);
}

double (*our_pointer)(int, ...) = our_sum;

double call_theirs(void) {
  split s = {0.5, 3};
  large l = {{1, 2, 3}};
  return their_sum(4, 1, 2., s, l, 3, 4., s, l, 5, 6., s, l, 7, 8., s, l);
}
