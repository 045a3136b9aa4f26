#include <stdio.h>
float half();
int narrow();
double call_theirs(void);
double their_half(double x) { return x / 2; }
double their_mix(c, x, n, text) char c; float x; long n; char *text; { return c + x + text[n]; }
int main(void) { printf("%g %d %g\n", half(5.0), narrow(200, -1, 2.0), call_theirs()); }
