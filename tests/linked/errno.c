#include <math.h>
double root(double x) { return sqrt(x); }
float logarithm(float x) { return 2 * logf(x); }
