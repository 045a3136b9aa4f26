// Old-style definitions, calls without a prototype, and operands that `sizeof` evaluates.
#include <stdio.h>

float half(), early(float);
double promoted(double, int);
int narrow(), later();

void calls(void) {
  float (*pointer)() = half;
  printf("%g %g %g %d %d\n", half(5.0), half(3.0f), pointer(7.0), narrow(300, 70000, 2), later('a', 2.f));
}

float half(x) float x; { return x / 2; }
float early(x) float x; { return x + 1; }
double promoted(x, c) float x; char c; { return x + c + sizeof x; }
int narrow(c, s, n) unsigned char c; short s; char n; { int a[n]; return c + s + sizeof a; }
int later(int c, double x) { return c * x; }

int main(void) {
  calls();
  printf("%g %.10f\n", early(1), promoted(0.1, 257));

  const int n = 3;
  enum { N = 3 };
  int m = 3, k = 0, folded[9][n], variable[9][m], fixed[9][N], sized[9][sizeof n];
  typedef int row[n + 1];
  const row *rows = 0;
  int (*pointer)[m] = variable;
  long total = sizeof(folded[k++]);
  printf("%d ", k);
  total += sizeof(variable[k++]);
  printf("%d ", k);
  total += sizeof(fixed[k++]) + sizeof(sized[k++]) + sizeof(variable[0][k++]);
  printf("%d ", k);
  total += sizeof(*(k++, rows));
  printf("%d ", k);
  total += sizeof(pointer++) + __alignof__(variable[k++]);
  printf("%d %d ", k, pointer == variable);
  total += sizeof(int[++k]);
  printf("%d %ld\n", k, total);
}
